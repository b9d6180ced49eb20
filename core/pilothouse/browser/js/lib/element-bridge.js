// Lets the worlds of a document ask each other: our isolated one, Playwright's and the page's. They
// share no variables, but an event reaches all of them, and synchronously.

const FIND = "find";

// These are taken at once, since a page may later put its own in their place.
const prototype = EventTarget?.prototype;
const [listen, unlisten, dispatchEvent] = [prototype?.addEventListener, prototype?.removeEventListener, prototype?.dispatchEvent];
const shared = CSS?.highlights;
const SLOT = "pilothouse";

// An event hides an element that lies in a closed shadow root. So the element goes beside it, as a
// range in the document's registry of highlights, which all worlds share.
function send(type, value, element) {
  const ends = { startContainer: element, startOffset: 0, endContainer: element, endOffset: 0 };
  if (element) shared.set(SLOT, new Highlight(new StaticRange(ends)));
  else shared.delete(SLOT); // that of the question, which is still being sent
  dispatchEvent.call(window, new CustomEvent(type, { detail: JSON.stringify(value ?? null) }));
  shared.delete(SLOT);
}

const contentOf = (event) => ({ value: JSON.parse(event.detail), element: shared.get(SLOT)?.values().next().value.startContainer });

// Asks the world that answers this question. Returns { value, element }, or null if none does.
export function ask(question, { value, element } = {}) {
  let answer = null;
  const hear = (event) => (answer = contentOf(event));
  listen.call(window, `pilothouse-answer-${question}`, hear, true);
  send(`pilothouse-ask-${question}`, value, element);
  unlisten.call(window, `pilothouse-answer-${question}`, hear, true);
  return answer;
}

// Answers a question from now on. `reply` takes and returns { value, element }, or returns nothing
// to stay silent. Returns a function that stops it.
export function answer(question, reply) {
  const hear = (event) => {
    const given = reply(contentOf(event));
    if (given) send(`pilothouse-answer-${question}`, given.value, given.element);
  };
  listen.call(window, `pilothouse-ask-${question}`, hear, true);
  return () => unlisten.call(window, `pilothouse-ask-${question}`, hear, true);
}

// Returns the element that has this key, in whichever world it was given. Returns null if none has.
export const findByKey = (key) => ask(FIND, { value: key })?.element ?? null;

// Offers other worlds the element that `lookUp` finds for a key. Returns a function that stops it.
export const offerElements = (lookUp) =>
  answer(FIND, ({ value }) => {
    const element = lookUp(value);
    return element?.isConnected ? { element } : null;
  });
