// Prepares a page for a person's key, click or paste, just before that is sent.

import { PERSONS_KEY, PERSONS_TARGET, PRIVATE } from "../../js/lib/private.js";
import { copyTakes, watchPageCopy } from "./copy.js";
import { toJson } from "./elements.js";
import { menuTakes } from "./menu.js";
import { caughtPicker, pickerTakes } from "./picker.js";
import { aboutToType, changedEntries, changedIn, noteFields, TAKE_OVER, textFields } from "./typing.js";

export function prepare(target, { gesture, takeOver, edits, copies, activates }) {
  // A page may have reformatted a field some time after the last gesture.
  const entries = changedIn(textFields().filter((field) => field[TAKE_OVER] === takeOver));
  noteFields(takeOver);
  target[PERSONS_TARGET] = true;
  window[PERSONS_KEY] = gesture.kind === "key";
  const answer = menuTakes(target, gesture) ? {} : (pickerTakes(target, gesture, takeOver) ?? (copies ? copyTakes(target, copies) : null));
  if (answer) {
    delete window[PERSONS_KEY];
    return toJson({ ...answer, entries: [...entries, ...changedIn(textFields())], taken: true });
  }
  if (activates) watchPageCopy();
  return toJson({ entries, ...(edits ? aboutToType(target, takeOver) : {}) });
}

// Reports what a gesture has done, just after it was sent.
export function conclude(_, activates) {
  return toJson({ entries: changedEntries(), picker: activates ? caughtPicker() : null });
}

// Does the least that keeps a person's text private, where `prepare` has failed. It calls nothing
// that the page could have changed.
export function markTarget(target) {
  target[PERSONS_TARGET] = true;
  if (target.localName === "input" || target.localName === "textarea" || target.isContentEditable || target.editContext) {
    target[PRIVATE] ||= "typed";
  }
}

// Sends a paste event, which code boxes and editors handle themselves. Returns true if the page
// left the paste to the browser.
export function offerPaste(target, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const options = { clipboardData, bubbles: true, cancelable: true, composed: true };
  return target.dispatchEvent(new ClipboardEvent("paste", options));
}
