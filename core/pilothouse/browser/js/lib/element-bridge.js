// Passes an element between the worlds of a document: the snapshot reader's, Playwright's and the
// page's. They share no variables, but an event reaches all of them, and synchronously.

export const FIND_EVENT = "pilothouse-where";
const FOUND_EVENT = "pilothouse-here";

// Goes through the prototype, because a page's own function or field may have the method's name.
export const dispatch = (target, event) => EventTarget.prototype.dispatchEvent.call(target, event);

// Answers a FIND_EVENT with this element.
export const offerElement = (element) => element && dispatch(element, new Event(FOUND_EVENT, { composed: true }));

// Asks the other worlds for the element that has this key. Returns null if none answers.
export function findByKey(key) {
  const { addEventListener, removeEventListener } = EventTarget.prototype;
  let found = null;
  const onFound = (event) => ([found] = event.composedPath());
  addEventListener.call(window, FOUND_EVENT, onFound, true);
  dispatch(window, new CustomEvent(FIND_EVENT, { detail: key }));
  removeEventListener.call(window, FOUND_EVENT, onFound, true);
  return found;
}
