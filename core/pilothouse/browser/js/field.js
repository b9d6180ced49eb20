// Reads a form field, or the field of a label, in the shape of `browser.fields.Field`.

import { asksForSecret } from "./lib/asks-for-secret.js";
import { findAll, matches, shadowOf } from "./lib/dom.js";
import { isHelper } from "./lib/helper-fields.js";
import { isPrivate, markOf, UNKNOWN } from "./lib/private.js";

// Reads only the mark, in the page's own world, for a document whose listeners are never called.
export function markInPage(target) {
  const field = target.control ?? target;
  return markOf(field) || markOf(field.closest("[contenteditable]")) || field.type === "password";
}

// A part of an editor, such as a paragraph, has the focus when the editor has.
export function hasFocus(field) {
  const active = field.getRootNode().activeElement;
  return matches(field, ":focus-within") || active === field || (!!active?.isContentEditable && active.contains(field));
}

// Leaves out `for_secrets`, which is slow to find and does not change with the value.
export function fieldState(target) {
  const field = target.control ?? target;
  const native = ["input", "textarea", "select"].includes(field.localName);
  const mark = markOf(field) || markOf(field.closest("[contenteditable]"));
  const editor = field.isContentEditable || field.editContext ? "editor" : "";
  return {
    type: native ? (field.localName === "input" ? field.type : field.localName) : editor,
    value: native ? field.value : editor ? field.innerText.replace(/\n$/, "") : "",
    private: field.type === "password" || !!mark,
    mark_is_known: mark !== UNKNOWN,
    until_replaced: mark === "typed",
    names: [field.name, field.id].filter((name) => name && typeof name === "string"),
    is_helper: isHelper(field),
    // Autocompletion leaves what it suggests selected, after what was typed.
    suggested:
      field.selectionStart && field.selectionEnd === field.value.length
        ? field.value.slice(field.selectionStart)
        : "",
    max_length: field.maxLength ?? -1,
    focused: hasFocus(field),
  };
}

// Text for a wrapper or a frame goes to the field inside, so that decides whether it is a secret.
function wrapsSecret(wrapper) {
  const tops = [wrapper, shadowOf(wrapper), wrapper.contentDocument].filter((top) => top);
  const fields = tops.flatMap((top) => findAll(top, "input:not([type=hidden]), textarea, [contenteditable]"));
  return fields.some((each) => each.checkVisibility() && (isPrivate(each) || asksForSecret(each)));
}

export default (target) => {
  const state = fieldState(target);
  return { ...state, for_secrets: asksForSecret(target.control ?? target) || (!state.type && wrapsSecret(target)) };
};
