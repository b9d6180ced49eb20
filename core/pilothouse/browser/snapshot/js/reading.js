// Holds what the present reading has been told, and what it has found besides its nodes.

export const reading = {};

// `unseen` says that nobody sees the document's frame, and `whole` that no part is left out.
export function beginReading({ unseen, whole }) {
  Object.assign(reading, { unseen, whole, hiddenCharacters: 0, dialogs: [], listeners: new Map(), seenTexts: new Map(), spans: new Map() });
}
