// Resolves when the page next follows a link that has `download`, which may be in no document.

export default () =>
  new Promise((resolve) => {
    const stop = new AbortController();
    navigation.addEventListener("navigate", (event) => {
      if (event.downloadRequest === null) return;
      stop.abort();
      resolve();
    }, { signal: stop.signal });
  });
