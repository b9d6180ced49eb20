// Tells which elements scroll, and how far. `vertical` chooses the axis.

import { parentOf } from "./dom.js";

export const FRAMES = "iframe, frame, object, embed";

export const pagePane = () => document.scrollingElement ?? document.documentElement;

// Returns by how many pixels an element's content is larger than its box.
export const rangeOf = (pane, vertical) =>
  vertical ? pane.scrollHeight - pane.clientHeight : pane.scrollWidth - pane.clientWidth;

// Says whether a person could scroll an element other than the page.
export function isPane(element, vertical) {
  if (element === pagePane() || element === document.documentElement || rangeOf(element, vertical) < 2) return false;
  // The body's overflow is the page's own, unless the root has one too.
  if (element === document.body && getComputedStyle(document.documentElement).overflow === "visible") return false;
  return /auto|scroll/.test(getComputedStyle(element)[vertical ? "overflowY" : "overflowX"]);
}

// Lists the panes whose scrolling moves an element or its content, from the inside out. The page
// comes last, unless the element is fixed to the window.
export function panesAround(element, vertical) {
  const panes = [];
  for (let each = element; each; each = parentOf(each)) {
    if (isPane(each, vertical)) panes.push(each);
    if (getComputedStyle(each).position === "fixed" && !each.offsetParent) return panes;
  }
  return [...panes, pagePane()];
}

// Returns how many pixels a pane can still move, towards its end if `sign` is positive.
export function roomOf(pane, vertical, sign) {
  const { display, flexDirection, direction } = getComputedStyle(pane);
  const isReversed = /flex/.test(display) && flexDirection === (vertical ? "column-reverse" : "row-reverse");
  const range = rangeOf(pane, vertical);
  // Such a pane counts from its far side, in negative numbers.
  const countsBack = isReversed !== (!vertical && direction === "rtl");
  const passed = (vertical ? pane.scrollTop : pane.scrollLeft) + (countsBack ? range : 0);
  const room = sign > 0 ? range - passed : passed;
  return room < 1.5 ? 0 : Math.round(room);
}

export function paneName(pane) {
  if (pane === pagePane()) return window === top ? "the page" : "the frame";
  const detail = pane.id ? `#${pane.id}` : pane.classList.length ? `.${pane.classList[0]}` : "";
  return `<${pane.localName}${detail.slice(0, 60)}>`;
}
