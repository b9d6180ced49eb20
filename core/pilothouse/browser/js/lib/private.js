// Reads the mark that makes a field or an editor private. Snapshots, queries and pictures go by it.

import { ask } from "./element-bridge.js";

// The mark is true on a field for secrets, and "typed" on any other while it holds a person's text.
export const PRIVATE = Symbol.for("pilothouse.private");
// The id under which the hub knows a field that a person has typed into.
export const FIELD_ID = Symbol.for("pilothouse.fieldId");
// Set on the window while the page handles a key that a person pressed.
export const PERSONS_KEY = Symbol.for("pilothouse.personsKey");
// Set on each element that a person's key or click went to. A closed shadow root that was not known
// by then hides which of its fields they typed in.
export const PERSONS_TARGET = Symbol.for("pilothouse.personsTarget");
// Set on the window of our isolated world, which cannot see the marks and must ask for them.
export const ISOLATED = Symbol.for("pilothouse.isolated");
export const MARK_QUESTION = "mark";
// Stands for the mark where the page's world does not answer, as in a document that runs no script.
export const UNKNOWN = "unknown";

export function markOf(element) {
  if (!element || !window[ISOLATED]) return element?.[PRIVATE];
  return ask(MARK_QUESTION, { element })?.value ?? UNKNOWN;
}

// The question to ask for a picture, in which the browser itself draws a password as dots.
export const isMarked = (element) => !!markOf(element);

// The question to ask before a value is read out. A password may be too new to have its mark.
export const isPrivate = (field) => field?.type === "password" || isMarked(field);
