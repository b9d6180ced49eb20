// Finds where a custom select keeps its value: in a native field for the form, or beside its search field.

import { NO_CHOICE } from "../../js/lib/choices.js";
import { isBoxSeen, isTextSeen } from "../../js/lib/seen-text.js";
import { boxOf, isAriaHidden, isDrawn, matches, parentOf, tidy } from "./element-style.js";
import { saysSomething } from "./hints.js";

const COMBOBOX = "[role=combobox]:not(select)";
const MOST_WRAPPERS = 3;
const PASSED_OVER = `${NO_CHOICE}, button, [role=button]`;
const CARET_WIDTH = 10;

// Tells whether a field is meant for nobody.
export const onlyHoldsValue = (field) => field.tabIndex < 0 && isAriaHidden(field) && !isBoxSeen(field);

// Returns the combobox that is drawn right after a select in its place, or null.
export function comboboxFor(select) {
  const widget = select.nextElementSibling;
  if (!widget) return null;
  const isReplaced = matches(widget, `${COMBOBOX}:not(input)`) && boxOf(select).width <= 2;
  if (!isReplaced && !onlyHoldsValue(select)) return null;
  const found = matches(widget, COMBOBOX) ? [widget] : widget.querySelectorAll(COMBOBOX);
  return found.length === 1 && isDrawn(found[0]) && selectBefore(found[0]) === select ? found[0] : null;
}

// Returns the select that a combobox is drawn for, or null.
export function selectBehind(combobox) {
  const select = selectBefore(combobox);
  return select && comboboxFor(select) === combobox ? select : null;
}

function selectBefore(combobox) {
  for (let outer = combobox, step = 0; outer && step <= MOST_WRAPPERS; outer = parentOf(outer), step++) {
    if (outer.previousElementSibling instanceof HTMLSelectElement) return outer.previousElementSibling;
  }
  return null;
}

// Returns the choices that are drawn beside a search field which has shrunk to its caret, or "".
export function choicesBeside(field) {
  if (!(field instanceof HTMLInputElement) || field.value || boxOf(field).width > CARET_WIDTH) return "";
  let outer = field;
  for (let step = 0; outer && step < MOST_WRAPPERS && !outer.textContent.trim(); step++) outer = parentOf(outer);
  if (!outer || outer instanceof HTMLFormElement || outer.querySelectorAll("input").length > 1) return "";
  const [walker, choices] = [document.createTreeWalker(outer, NodeFilter.SHOW_TEXT), []];
  while (walker.nextNode()) {
    const text = walker.currentNode;
    if (saysSomething(text.data) && !outer.contains(text.parentElement.closest(PASSED_OVER)) && isTextSeen(text)) choices.push(tidy(text.data));
  }
  return choices.join(", ");
}
