// Lists what a picture or a PDF of this document could show, and hides the chosen parts for a while.

import { TEXT_NODE, matches } from "../../../browser/js/lib/dom.js";
import { isMarked } from "../../../browser/js/lib/private.js";
import { lineOf, picturedField, walkContent } from "../../../browser/js/lib/screen-content.js";

// Returns the nodes, and as `listed` their texts, which the hub searches.
export function listContents() {
  const texts = [];
  const fields = [];
  walkContent(document, {
    text(node) {
      if (node.data.trim() || node.data.length === 1) texts.push(node);
    },
    element(node) {
      if (matches(node, "input, textarea")) {
        if (node.value) fields.push(node);
      } else if (isMarked(node)) {
        fields.push(node); // an editor
      } else if (matches(node, "a[href]")) {
        texts.push(node.getAttributeNode("href")); // a PDF keeps its links
      }
    },
  });
  // A value may be spread over several nodes, and is then hidden with its whole line.
  const lines = new Map();
  texts.forEach((node, index) => {
    const line = node.nodeType === TEXT_NODE && lineOf(node);
    if (line) (lines.get(line) ?? lines.set(line, []).get(line)).push(index);
  });
  const spread = [...lines].filter(([, pieces]) => pieces.length > 1);
  const listed = {
    texts: texts.map((node) => node.nodeValue),
    fields: fields.map((field) => picturedField(field, field.value ?? "")),
    lines: spread.map(([, pieces]) => pieces),
  };
  return { texts, fields, spread, listed };
}

export default () => {
  const { texts, fields, spread, listed } = listContents();
  const undo = [];
  return {
    ...listed,
    hide([replacements, privateFields, privateLines]) {
      for (const [index, masked] of replacements) {
        const node = texts[index];
        const original = node.nodeValue;
        node.nodeValue = masked;
        undo.push(() => node.nodeValue === masked && (node.nodeValue = original));
      }
      const dotted = [...privateFields.map((index) => fields[index]), ...privateLines.map((index) => spread[index][0])];
      for (const { style } of new Set(dotted)) {
        const property = "-webkit-text-security";
        const original = [style.getPropertyValue(property), style.getPropertyPriority(property)];
        style.setProperty(property, "disc", "important");
        undo.push(() => style.setProperty(property, ...original));
      }
    },
    restore: () => undo.forEach((step) => step()),
  };
};
