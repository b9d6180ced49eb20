// Collects what a picture of a document could show, for the hub to search for private values.
// A screenshot then hides those, a recording leaves out frames, and the live view is withheld.

import { ELEMENT_NODE, TEXT_NODE, matches, shadowOf, walk } from "./dom.js";
import { isMarked } from "./private.js";

const NOT_SPELLING = "a, button, option, [role=button], [role=link], [contenteditable], textarea, script, style";

// Visits each text node that may be drawn, and each element and shadow root, from `root` down.
// A textarea's text node is only its first value, so a caller reads the field instead.
export function walkContent(root, { text, element, shadowRoot }) {
  walk(root, (node) => {
    if (node.nodeType === TEXT_NODE) {
      if (!["script", "style", "textarea"].includes(node.parentNode?.localName)) text(node);
    } else if (node.nodeType === ELEMENT_NODE) {
      element(node);
      if (shadowOf(node)) shadowRoot?.(shadowOf(node));
    }
  });
}

// Describes a field as `PrivateValues.in_pictured_field` takes it.
export function picturedField(field, value) {
  return { value, names: [field.name, field.id], marked: isMarked(field) };
}

// Returns the element whose text a text node is a piece of, as when an editor colours a line's words.
export function lineOf(node) {
  let element = node.parentElement;
  while (element?.parentElement && matches(element, "span, b, i, u, em, strong, mark, code, font, a")) {
    element = element.parentElement;
  }
  return element;
}

// Lists the runs of text nodes that hold one character each, as when a page draws a code box by box.
// Links and buttons are left out, or a pager's "1 2 3 4" would pass for a PIN.
export function spelledRuns() {
  const runs = [[]];
  walk(document, (node) => {
    const text = node.nodeType === TEXT_NODE && node.data.trim();
    if (!text) return;
    if (text.length === 1 && !node.parentElement?.closest(NOT_SPELLING)) runs.at(-1).push(node);
    else if (runs.at(-1).length) runs.push([]);
  });
  return runs.filter((run) => run.length >= 3);
}
