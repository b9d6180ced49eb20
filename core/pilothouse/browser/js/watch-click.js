// Watches a coming click: whether it reaches the element, and whether anything changes.
(element) => {
  const witness = window[Symbol.for("pilothouse.witness")] ?? {};
  const seen = {};
  let changed = false;
  let pressedAt = null;
  const note = (event) => {
    if (!event.composedPath().includes(element)) return;
    seen[event.type] = true;
    pressedAt ??= { x: event.clientX, y: event.clientY, box: element.getBoundingClientRect() };
  };
  const change = () => (changed = true);
  const stop = new AbortController();
  const options = { capture: true, signal: stop.signal };
  witness.listener = note;
  // document.open() removes the witness's listeners, so these stand in for them.
  for (const type of ["pointerdown", "click"]) addEventListener(type, note, options);
  for (const type of ["input", "change", "toggle", "submit", "invalid", "play", "pause"]) {
    element.getRootNode().addEventListener(type, change, options);
  }
  const observer = new MutationObserver(change);
  for (const root of new Set([document, element.getRootNode()])) {
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  }
  const [text, focused] = [element.textContent, document.activeElement];

  const delivery = () => {
    if (seen.click) return "delivered";
    if (!seen.pointerdown) return "swallowed";
    // No click followed the press. Menus open on the press and cover or remove their button,
    // which is fine; a button that was swapped, moved or disabled has lost its click.
    const under = document.elementFromPoint(pressedAt.x, pressedAt.y)?.closest(element.localName);
    if (!element.isConnected) return under?.textContent === text ? "replaced" : "delivered";
    const box = element.getBoundingClientRect();
    const shown = box.width > 0;
    const inside = pressedAt.x >= box.left && pressedAt.x <= box.right && pressedAt.y >= box.top && pressedAt.y <= box.bottom;
    if (element.matches(":disabled") || (shown && !inside)) return "moved";
    const opened = element.getAttribute("aria-expanded") === "true" || element.localName === "select";
    return opened || !shown ? "delivered" : "swallowed";
  };
  return {
    async verdict() {
      for (let waited = 0; !changed && waited < 60; waited += 15) {
        await new Promise((done) => setTimeout(done, 15));
      }
      stop.abort();
      observer.disconnect();
      witness.listener = null;
      const typing = document.activeElement !== focused && document.activeElement?.matches(":read-write");
      return { delivery: delivery(), changed: changed || Boolean(typing) };
    },
  };
}
