// Navigates a single-page app without loading a document. Next.js routes only through its own
// router; the others listen for popstate.

export default async (url) => {
  if (window.next?.router?.push) {
    await window.next.router.push(url);
  } else {
    history.pushState(null, "", url);
    dispatchEvent(new PopStateEvent("popstate", { state: null }));
  }
  return location.href;
};
