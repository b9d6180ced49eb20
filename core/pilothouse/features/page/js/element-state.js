// Tells whether a person would take an element for visible, and for enabled.

import { childrenOf, matches, parentOf } from "../../../browser/js/lib/dom.js";
import { isHelper, viewOf } from "../../../browser/js/lib/helper-fields.js";
import { forgetSeen, isBoxSeen, isTextSeen } from "../../../browser/js/lib/seen-text.js";
import { isInert, modalOver } from "../../../browser/js/lib/usable.js";

// A page makes these transparent, and draws its own control in their place.
const RESTYLED = "select, input:is([type=checkbox], [type=radio], [type=file], [type=range], [role=combobox])";

const isWords = (node) => node instanceof Text && /\S/.test(node.data);

function isPlain(element) {
  const { backgroundColor, backgroundImage, borderStyle } = getComputedStyle(element);
  return backgroundColor === "rgba(0, 0, 0, 0)" && backgroundImage === "none" && borderStyle === "none";
}

// An element with no box of its own, or with nothing but words in it, is seen if its content is.
function isSeen(element) {
  const children = [...childrenOf(element)];
  const onlyWords = children.some(isWords) && !children.some((child) => child instanceof Element) && isPlain(element);
  if (!onlyWords && isBoxSeen(element)) return true;
  if (getComputedStyle(element).display === "none") return false;
  return children.some((child) => (child instanceof Element ? isSeen(child) : isWords(child) && isTextSeen(child)));
}

const isRestyled = (element) =>
  matches(element, RESTYLED) && element.checkVisibility({ visibilityProperty: true }) && [parentOf(element), ...element.labels].some(isBoxSeen);

export function isVisible(element) {
  try {
    return isSeen(element) || isRestyled(element) || (matches(element, "textarea") && isHelper(element) && isSeen(viewOf(element)));
  } finally {
    forgetSeen();
  }
}

// Goes by what markup does not tell Playwright: a component's own attribute, and inertness.
export const isShutOff = (element) =>
  (element.localName.includes("-") && (matches(element, ":disabled") || !/^(null|false)$/.test(element.getAttribute("disabled")))) || isInert(element) || !!modalOver(element);
