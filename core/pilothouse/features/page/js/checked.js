// Reads the state of a checkbox or the like: true, false or "mixed". Returns null if its markup has none.

import { findAll, matches, shadowOf } from "../../../browser/js/lib/dom.js";

const TOGGLES = "input[type=checkbox], input[type=radio], [aria-checked]";

// Returns the control that a target means: a label's, or the only one in a component or a wrapper.
export function toggleOf(target) {
  if (target.control || matches(target, `${TOGGLES}, [aria-pressed]`)) return target.control ?? target;
  const inner = [target, shadowOf(target)].flatMap((top) => (top ? findAll(top, TOGGLES) : []));
  return inner.length === 1 ? inner[0] : (target.closest("label")?.control ?? target.closest("[aria-checked]") ?? target);
}

export default (target) => {
  const box = toggleOf(target);
  if (matches(box, "input[type=checkbox], input[type=radio]")) return box.indeterminate ? "mixed" : box.checked;
  const state = box.getAttribute("aria-checked") ?? box.getAttribute("aria-pressed");
  return state === null ? null : state === "mixed" ? state : state === "true";
};
