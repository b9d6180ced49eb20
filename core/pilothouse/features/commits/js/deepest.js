// Finds the element of this document that has the focus, or that is under the mouse.

import { focusedElement, shadowOf } from "../../../browser/js/lib/dom.js";

export default (state) => {
  if (state === ":focus") return focusedElement() ?? document.documentElement;
  let found = document.documentElement;
  for (let root = document; root; root = shadowOf(found)) {
    // Without a doctype, a bare :hover matches only links.
    const hovered = [...root.querySelectorAll(":is(*):hover, :not(a):hover")].at(-1);
    if (!hovered) break;
    found = hovered;
  }
  return found;
};
