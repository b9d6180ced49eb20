// Prepares a page for a person's key, click or paste, just before that is sent.

import { PERSONS_KEY, PERSONS_TARGET } from "../../js/lib/private.js";
import { toJson } from "./elements.js";
import { menuTakes } from "./menu.js";
import { aboutToType, changedIn, noteFields, TAKE_OVER, textFields } from "./typing.js";

export function prepare(target, { gesture, takeOver, edits }) {
  // A page may have reformatted a field some time after the last gesture.
  const entries = changedIn(textFields().filter((field) => field[TAKE_OVER] === takeOver));
  noteFields(takeOver);
  target[PERSONS_TARGET] = true;
  const taken = menuTakes(target, gesture);
  window[PERSONS_KEY] = gesture.kind === "key";
  return toJson({ entries, taken, ...(edits && !taken ? aboutToType(target, takeOver) : {}) });
}

// Sends a paste event, which code boxes and editors handle themselves. Returns true if the page
// left the paste to the browser.
export function offerPaste(target, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const options = { clipboardData, bubbles: true, cancelable: true, composed: true };
  return target.dispatchEvent(new ClipboardEvent("paste", options));
}
