// Passes an element between the worlds of a document: the reader's, Playwright's and the page's.
// They share no variables, but events reach all of them, and at once.

const [ASKING, ANSWERING] = ["pilothouse-where", "pilothouse-here"];

// A page's own functions may have these names.
const { addEventListener: listen, removeEventListener: unlisten, dispatchEvent: dispatch } = EventTarget.prototype;

const present = (element) => element && dispatch.call(element, new Event(ANSWERING, { composed: true }));

function summon(key) {
  let found = null;
  const hear = (event) => ([found] = event.composedPath());
  listen.call(window, ANSWERING, hear, true);
  dispatch.call(window, new CustomEvent(ASKING, { detail: key }));
  unlisten.call(window, ANSWERING, hear, true);
  return found;
}
