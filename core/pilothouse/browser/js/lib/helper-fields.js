// Recognises a helper field: one that nobody sees, through which a code editor or a terminal takes
// its keys. The text is drawn elsewhere, in the helper's view, and its value says little about it.

import { matches, parentOf } from "./dom.js";

const isTiny = ({ width, height }) => Math.min(width, height) <= 3;

export function isHelper(field) {
  // An input with a role is a combobox's, and holds its own text however narrow it is.
  const mayBe = field.editContext || matches(field, "textarea, input:is(:not([type]), [type=text]):not([role])");
  if (!mayBe || !field.checkVisibility({ visibilityProperty: true })) return false;
  const [box, style] = [field.getBoundingClientRect(), getComputedStyle(field)];
  if (field.editContext) return !field.textContent && (isTiny(box) || style.zIndex < 0);
  const isOffPage = style.position !== "static" && Math.min(parseFloat(style.left), parseFloat(style.top)) < -900;
  const isClipped = style.clip !== "auto" || /^inset\((50|100)%/.test(style.clipPath);
  if (isTiny(box) || parseFloat(style.width) <= 2 || style.opacity === "0" || style.zIndex < 0 || isOffPage || isClipped) return true;
  const parent = field.parentElement;
  return !!parent && isTiny(parent.getBoundingClientRect()) && /hidden|clip/.test(getComputedStyle(parent).overflow);
}

// Returns the element that draws a helper's text: the nearest one around it with room and other content.
export function viewOf(helper) {
  let view = parentOf(helper);
  while (parentOf(view) && (isTiny(view.getBoundingClientRect()) || (view.shadowRoot ?? view).childElementCount < 2)) {
    view = parentOf(view);
  }
  return view;
}
