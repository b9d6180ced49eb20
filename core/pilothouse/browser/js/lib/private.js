// Reads the mark that makes a field or an editor private. Snapshots, queries and pictures go by it.

// The mark is true on a field for secrets, and "typed" on any other while it holds a person's text.
export const PRIVATE = Symbol.for("pilothouse.private");
// The id under which the hub knows a field that a person has typed into.
export const FIELD_ID = Symbol.for("pilothouse.fieldId");
// Set on the window while the page handles a key that a person pressed.
export const PERSONS_KEY = Symbol.for("pilothouse.personsKey");
// The event by which an isolated world, which cannot see the mark, asks whether a field is public.
export const IS_PUBLIC_EVENT = "pilothouse-is-public";

// The question to ask for a picture, in which the browser itself draws a password as dots.
export const isMarked = (element) => !!element?.[PRIVATE];

// The question to ask before a value is read out. A password may be too new to have its mark.
export const isPrivate = (field) => field?.type === "password" || isMarked(field);
