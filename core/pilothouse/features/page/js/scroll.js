// Scrolls an element, and returns a function that says how far it has moved since.
// For a page that does not scroll itself, the largest pane in view that does is moved.

import { elementsInOrder } from "../../../browser/js/lib/dom.js";

export default (element, [left, top, wholePage]) => {
  const page = document.scrollingElement ?? document.documentElement;
  const overflow = (pane) => getComputedStyle(pane)[top ? "overflowY" : "overflowX"];
  const overflows = (pane) =>
    top ? pane.scrollHeight > pane.clientHeight + 1 : pane.scrollWidth > pane.clientWidth + 1;
  const area = (pane) => {
    const box = pane.getBoundingClientRect();
    const width = Math.min(box.right, innerWidth) - Math.max(box.left, 0);
    return Math.max(width, 0) * Math.max(Math.min(box.bottom, innerHeight) - Math.max(box.top, 0), 0);
  };
  let pane = element === document.body && !overflows(element) ? page : element;
  if (wholePage) {
    const locked = [document.documentElement, document.body].some(
      (each) => each && overflow(each) === "hidden",
    );
    pane = page;
    if (!overflows(page) || locked) {
      const panes = elementsInOrder(document).filter(
        (each) => overflows(each) && /auto|scroll/.test(overflow(each)) && area(each) > 0,
      );
      pane = panes.sort((a, b) => area(b) - area(a))[0] ?? page;
    }
  }
  const before = { x: pane.scrollLeft, y: pane.scrollTop };
  pane.scrollBy({ left, top, behavior: "instant" });
  return () => ({
    what: pane === page ? "the page" : `<${pane.localName}${pane.id ? `#${pane.id}` : ""}>`,
    scrollable: overflows(pane),
    x: pane.scrollLeft,
    y: pane.scrollTop,
    dx: pane.scrollLeft - before.x,
    dy: pane.scrollTop - before.y,
  });
};
