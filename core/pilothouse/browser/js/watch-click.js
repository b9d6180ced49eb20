// Watches a coming click: whether it reaches the element, and whether anything changes.
(element, changes) => {
  const witness = window[Symbol.for("pilothouse.witness")] ?? {};
  const seen = {};
  let pressedAt = null;
  const note = (event) => {
    if (!event.composedPath().includes(element)) return;
    seen[event.type] = true;
    pressedAt ??= { x: event.clientX, y: event.clientY, box: element.getBoundingClientRect() };
  };
  const stop = new AbortController();
  const options = { capture: true, signal: stop.signal };
  witness.listener = note;
  // document.open() removes the witness's listeners, so these stand in for them.
  for (const type of ["pointerdown", "click"]) addEventListener(type, note, options);
  const text = element.textContent;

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
      const changed = (await changes.end([["content"], 60])).includes("content");
      stop.abort();
      witness.listener = null;
      return { delivery: delivery(), changed, downloads: Boolean(element.closest("a[download]")) };
    },
  };
}
