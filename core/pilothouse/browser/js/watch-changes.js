// Notes each kind of thing that happens in a document from now on, open shadow roots included.
() => {
  const seen = new Set();
  const stop = new AbortController();
  const options = { capture: true, passive: true, signal: stop.signal };
  const observer = new MutationObserver(() => seen.add("content"));
  const roots = [document];
  for (const root of roots) {
    for (const each of root.querySelectorAll("*")) if (each.shadowRoot) roots.push(each.shadowRoot);
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    for (const type of ["input", "change", "toggle", "submit", "invalid", "play", "pause"]) {
      root.addEventListener(type, () => seen.add("content"), options);
    }
    for (const type of ["scroll", "dragstart", "drop", "selectionchange"]) {
      root.addEventListener(type, () => seen.add(type), options);
    }
    root.addEventListener("focusin", (event) => {
      seen.add(event.composedPath()[0].matches?.(":read-write") ? "content" : "focus");
    }, options);
  }
  // A map or a canvas that takes the wheel for itself changes nothing that the DOM shows.
  addEventListener("wheel", (event) => setTimeout(() => event.defaultPrevented && seen.add("wheel")), options);
  return {
    // Waits until one of the awaited kinds has happened, or the page has had its time to react.
    async end([awaited, patienceMs]) {
      const [began, timers] = [performance.now(), window[Symbol.for("pilothouse.witness")]?.timers];
      const patient = () => performance.now() - began < (timers?.size ? 1000 : patienceMs);
      while (!awaited.some((kind) => seen.has(kind)) && patient()) {
        await new Promise((done) => setTimeout(done, 15));
      }
      stop.abort();
      observer.disconnect();
      return [...seen];
    },
  };
}
