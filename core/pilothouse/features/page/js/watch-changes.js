// Notes each kind of thing that happens in a document from now on, open shadow roots included.
() => {
  const witness = window[Symbol.for("pilothouse.witness")] ?? {};
  const { timers, pause = (ms) => new Promise((done) => setTimeout(done, ms)) } = witness;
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
  // Where no listener is called, the document is compared with what it was.
  const look = () => {
    const all = roots.flatMap((root) => [...root.querySelectorAll("*")]);
    const states = all.map((each) => [each.value, each.checked, each.selected, each.open, each.matches(":popover-open")]);
    const [selection, field] = [getSelection(), document.activeElement];
    return {
      content: states.join() + document.documentElement.textContent,
      focus: all.findLast((each) => each.matches(":focus")),
      scroll: all.map((each) => [each.scrollLeft, each.scrollTop]).join(),
      selectionchange: [selection.anchorOffset, selection.focusOffset, field?.selectionStart, field?.selectionEnd].join(),
    };
  };
  const before = witness.isInert?.() && look();
  const compare = () => Object.entries(look()).forEach(([kind, now]) => now !== before[kind] && seen.add(kind));
  return {
    // Waits until one of the awaited kinds has happened, or the page has had its time to react.
    async end([awaited, patienceMs]) {
      const began = performance.now();
      const patient = () => performance.now() - began < (timers?.size ? 1000 : patienceMs);
      while (!awaited.some((kind) => seen.has(kind)) && patient()) {
        await pause(15);
        if (before) compare();
      }
      stop.abort();
      observer.disconnect();
      return [...seen];
    },
  };
}
