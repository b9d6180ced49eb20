// Passes an element between the worlds of a document: the reader's, Playwright's and the page's.
// They share no variables, but events reach all of them, and at once.

const [ASKING, ANSWERING] = ["pilothouse-where", "pilothouse-here"];

const present = (element) => element && EventTarget.prototype.dispatchEvent.call(element, new Event(ANSWERING, { composed: true }));

function summon(key) {
  let found = null;
  const hear = (event) => ([found] = event.composedPath());
  addEventListener(ANSWERING, hear, true);
  dispatchEvent(new CustomEvent(ASKING, { detail: key }));
  removeEventListener(ANSWERING, hear, true);
  return found;
}
