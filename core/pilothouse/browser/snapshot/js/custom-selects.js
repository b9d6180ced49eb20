// Pairs a custom select with the native field in which it keeps its value for the form.

import { isBoxSeen } from "../../js/lib/seen-text.js";
import { boxOf, isAriaHidden, isDrawn, matches, parentOf } from "./element-style.js";

const COMBOBOX = "[role=combobox]:not(select)";
const MOST_WRAPPERS = 3;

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
