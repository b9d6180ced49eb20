// Locates and measures elements for the other scripts of the live view.

import { focusedElement, parentOf, shadowOf } from "../../js/lib/dom.js";

export const WAS_PASSWORD = Symbol.for("pilothouse.wasPassword");

const styles = new Map();

export function styleOf(element) {
  if (!styles.has(element)) styles.set(element, getComputedStyle(element));
  return styles.get(element);
}

export function* selfAndAncestors(element) {
  for (; element; element = parentOf(element)) yield element;
}

// Returns the element that a gesture goes to: the one at the point, or else the one with the focus.
export function gestureTarget(point) {
  let element = point ? document.elementFromPoint(point.x, point.y) : focusedElement();
  while (point && element && shadowOf(element)) {
    const inner = shadowOf(element).elementFromPoint(point.x, point.y);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element ?? document.documentElement;
}

// Tells whether keys go to this very element, and not to a document that it may have come to show.
export function takesKeys(element) {
  return element === gestureTarget() && !["iframe", "frame", "object", "embed"].includes(element.localName);
}

export function contentBox(element) {
  const outer = element.getBoundingClientRect();
  const scale = outer.width / element.offsetWidth || 1;
  const padding = (side) => parseFloat(styleOf(element)[`padding${side}`]) || 0;
  return {
    x: outer.x + (element.clientLeft + padding("Left")) * scale,
    y: outer.y + (element.clientTop + padding("Top")) * scale,
    width: (element.clientWidth - padding("Left") - padding("Right")) * scale,
    height: (element.clientHeight - padding("Top") - padding("Bottom")) * scale,
    scale,
  };
}

// Converts a point of this document to one of the frame's document.
export function pointInside(frameElement, point) {
  const { x, y, scale } = contentBox(frameElement);
  return { x: (point.x - x) / scale, y: (point.y - y) / scale };
}

export function hidesText(field) {
  return field.type === "password" || styleOf(field).webkitTextSecurity !== "none";
}

// Counts what may happen to a field and be undone between two readings: a glimpse, or a scroll.
function trackChanges(field) {
  const track = { id: Math.floor(Math.random() * 1e12), switches: 0, scrolls: 0 };
  let hidden = hidesText(field);
  new MutationObserver(() => {
    if (hidden !== hidesText(field)) [hidden, track.switches] = [!hidden, track.switches + 1];
  }).observe(field, { attributes: true });
  // A scroll event does not leave its shadow root.
  for (let root = field.getRootNode(); root; root = root.host?.getRootNode()) {
    EventTarget.prototype.addEventListener.call(root, "scroll", () => track.scrolls++, { capture: true, passive: true });
  }
  return track;
}

// Tells whether a field hides its text or ever did. That is remembered, because a
// "show password" button changes the field's type.
export function isPassword(field) {
  if (hidesText(field) || /-password\b/i.test(field.getAttribute("autocomplete"))) field[WAS_PASSWORD] ??= trackChanges(field);
  return field[WAS_PASSWORD] !== undefined;
}

export function isDropDown(element) {
  return element?.localName === "select" && !element.multiple && element.size <= 1;
}

// Rounds numbers and repairs lone surrogates, which the hub could not decode.
export function toJson(value) {
  return JSON.stringify(value, (_, item) => {
    if (typeof item === "string") return item.toWellFormed();
    return typeof item === "number" ? Math.round(item * 1000) / 1000 : item;
  });
}
