// Records what a part of a page shows, so that a change that is undone compares as none.

import { TEXT_NODE, attribute, elementsInOrder, matches } from "../../../browser/js/lib/dom.js";

const STYLES = ["transform", "translate", "left", "top", "right", "bottom", "width", "height", "flexBasis", "gridArea", "gridTemplateColumns", "order"];
const ATTRIBUTES = ["transform", "d", "points", "x", "y", "cx", "cy", "x2", "y2", "src", "aria-valuenow"];

// A message for screen readers has a box of one pixel.
export function isShown(element) {
  if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
  const { width, height } = element.getBoundingClientRect();
  return width > 1 || height > 1;
}

// Returns the place and size that a script has given an element. An offset of zero is none.
export function geometryOf(element) {
  const values = [...STYLES.map((name) => element.style?.[name]), ...ATTRIBUTES.map((name) => attribute(element, name))];
  return values.map((value) => (/^(none|0(px)?|translate(3d)?\((0(px)?,? ?)+\).*)$/.test(value) ? "" : (value ?? ""))).join();
}

function lookOf(element) {
  const text = [...element.childNodes].map((node) => (node.nodeType === TEXT_NODE ? node.data : "")).join("").trim();
  const state = matches(element, "input, textarea, select, progress") ? [element.value, element.checked] : [];
  return { element, text, key: [element.localName, text, state, geometryOf(element)].join("|") };
}

// Lists the elements that are shown, in document order, as { element, text, key }.
export const appearanceOf = (root) => [root, ...elementsInOrder(root.shadowRoot ?? root)].filter(isShown).map(lookOf);

export const keyOf = (appearance) => appearance.map(({ key }) => key).join("\n");

// Lists the looks in `one` that `other` lacks. An element that was drawn anew counts as the same.
export function missingFrom(other, one) {
  const counts = new Map();
  for (const { key } of other) counts.set(key, (counts.get(key) ?? 0) + 1);
  return one.filter(({ key }) => counts.set(key, (counts.get(key) ?? 0) - 1).get(key) < 0);
}
