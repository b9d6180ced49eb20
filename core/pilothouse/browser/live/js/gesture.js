// What happens in the page just before a gesture is sent to it.

function prepare(target, { gesture, takeOver, edits }) {
  // A page may have reformatted a field some time after the last gesture.
  const entries = changes(allFields().filter((field) => field[TAKE_OVER] === takeOver));
  noteFields(takeOver);
  const taken = menuTakes(target, gesture);
  window[Symbol.for("pilothouse.personsKey")] = gesture.kind === "key";
  return toJson({ entries, taken, ...(edits && !taken ? aboutToType(target, takeOver) : {}) });
}

// Code boxes and editors handle a paste themselves. True if the page left it to the browser.
function offerPaste(target, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const options = { clipboardData, bubbles: true, cancelable: true, composed: true };
  return target.dispatchEvent(new ClipboardEvent("paste", options));
}
