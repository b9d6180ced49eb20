// Reads a form field, or the field of a label, in the shape of `browser.fields.Field`.

import { asksForSecret } from "./lib/asks-for-secret.js";
import { markOf, UNKNOWN } from "./lib/private.js";

// Reads only the mark, in the page's own world, for a document whose listeners are never called.
export function markInPage(target) {
  const field = target.control ?? target;
  return markOf(field) || markOf(field.closest("[contenteditable]")) || field.type === "password";
}

// Leaves out `for_secrets`, which is slow to find and does not change with the value.
export function fieldState(target) {
  const field = target.control ?? target;
  const native = ["input", "textarea", "select"].includes(field.localName);
  const mark = markOf(field) || markOf(field.closest("[contenteditable]"));
  const editor = field.isContentEditable ? "editor" : "";
  return {
    type: native ? (field.localName === "input" ? field.type : field.localName) : editor,
    value: native ? field.value : editor ? field.innerText.replace(/\n$/, "") : "",
    private: field.type === "password" || !!mark,
    mark_is_known: mark !== UNKNOWN,
    until_replaced: mark === "typed",
    names: [field.name, field.id].filter((name) => name && typeof name === "string"),
    markup: !native && editor ? field.innerHTML : "",
    // Autocompletion leaves what it suggests selected, after what was typed.
    suggested:
      field.selectionStart && field.selectionEnd === field.value.length
        ? field.value.slice(field.selectionStart)
        : "",
    max_length: field.maxLength ?? -1,
    focused: field.matches(":focus-within") || field.getRootNode().activeElement === field,
  };
}

export default (target) => ({ ...fieldState(target), for_secrets: asksForSecret(target.control ?? target) });
