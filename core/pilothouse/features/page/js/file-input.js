// Finds and describes the file input that takes an upload.

import { findAll, matches, shadowOf } from "../../../browser/js/lib/dom.js";

// Returns the input that an element is, labels or is the one wrapper of, or else null.
export function inputOf(target) {
  const input = target.control ?? target;
  if (input.type === "file") return input;
  const inner = [target, shadowOf(target)].flatMap((root) => (root ? findAll(root, "input[type=file]") : []));
  return inner.length === 1 ? inner[0] : null;
}

// Says whether a click on an element would send a form or follow a link, which an upload must not.
export function leavesPage(target) {
  const control = target.closest("button, input, a[href]");
  if (control?.localName === "a") return !/^(#|javascript:|$)/.test(control.getAttribute("href"));
  return !!control?.form && /^(submit|image|reset)$/.test(control.type);
}

export default (input) => ({ multiple: input.multiple, disabled: matches(input, ":disabled") });
