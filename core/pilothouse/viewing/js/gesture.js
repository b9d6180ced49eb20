// What happens in the page just before a gesture is sent to it.

function prepare(target, gesture) {
  // A page may have reformatted a private field some time after the last gesture.
  const secrets = changes(allFields().filter((field) => field[PRIVATE]));
  noteFields();
  if (gesture.kind === "key" || gesture.kind === "paste") {
    secrets.push(...predictedSecrets(target, gesture));
  } else if (gesture.action === "down") {
    delete target[TYPED_UNSEEN];
  }
  return toJson({ secrets, taken: menuTakes(target, gesture) });
}

// Code boxes and editors handle a paste themselves. True if the page left it to the browser.
function offerPaste(target, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const options = { clipboardData, bubbles: true, cancelable: true, composed: true };
  return target.dispatchEvent(new ClipboardEvent("paste", options));
}
