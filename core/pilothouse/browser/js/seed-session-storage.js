// Fills a tab's sessionStorage, if its page is on the origin that the items came from.

export default ([origin, items]) => {
  if (window === top && location.origin === origin) {
    for (const { name, value } of items) sessionStorage.setItem(name, value);
  }
};
