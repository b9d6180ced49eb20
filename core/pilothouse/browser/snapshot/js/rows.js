// Turns an outline into the rows that the hub reads.

import { attribute, boxOf, matches } from "./element-style.js";
import { isPublic } from "./names.js";
import { isText, onlyText } from "./outline.js";
import { statesOf } from "./roles.js";

// Lists the nodes in document order. The list is flat, so that no depth is too much for a parser.
export function flatten(children, boxes, rows = [], depth = 0, underPointer = false) {
  for (const node of children) {
    if (isText(node)) {
      rows.push([depth, "text", "", node, null, {}]);
      continue;
    }
    const { element, role } = node;
    const text = onlyText(node);
    const box = boxes && boxOf(element);
    rows.push([depth, role, node.name, text, node.key, {
      states: statesOf(element, role),
      clickable: (node.hasPointer && !underPointer) || (node.roleless && !node.editor) || undefined,
      editable: node.editor || undefined,
      within: node.within || undefined,
      marked: (holdsText(node, text) && !isPublic(element)) || undefined,
      url: role === "link" ? addressOf(element) : undefined,
      box: box ? Object.fromEntries(["x", "y", "width", "height"].map((side) => [side, Math.round(box[side])])) : undefined,
    }]);
    if (!text) flatten(node.children, boxes, rows, depth + 1, underPointer || node.hasPointer);
  }
  return rows;
}

function holdsText({ element, children }, text) {
  if (!children.length) return false;
  const editor = attribute(element, "contenteditable") !== null && element.isContentEditable;
  return editor || (text && matches(element, "input, textarea"));
}

function addressOf(link) {
  const address = attribute(link, "href");
  if (address === null) return undefined;
  try {
    return new URL(address, link.baseURI).href.replace(/^(data:[^,]*,).*/s, "$1…");
  } catch {
    return address;
  }
}
