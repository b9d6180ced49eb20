// Creates the object through which the hub reads one document. A key stands for one element for as
// long as that keeps its role and name, and no other document has the same key.

import { FIND_EVENT, findByKey, offerElement } from "../../js/lib/element-bridge.js";
import { attribute, boxOf, factsCache, matches } from "./element-style.js";
import { isPublic, labelsByRoot } from "./names.js";
import { isText, onlyText, outline } from "./outline.js";
import { statesOf } from "./roles.js";
import { settings } from "./settings.js";

const prefix = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
const lastSeen = new WeakMap();
let issued = 0;
let elements = new Map(); // by key, as of the last reading

function keyFor(element, role, name) {
  let seen = lastSeen.get(element);
  if (seen?.role !== role || seen.name !== name) lastSeen.set(element, (seen = { role, name, key: `${prefix}-${++issued}` }));
  elements.set(seen.key, element);
  return seen.key;
}

const answerFind = ({ detail }) => offerElement(elements.get(detail));

// Lists the nodes in document order. The list is flat, so that no depth is too much for a parser.
function flatten(children, boxes, rows = [], depth = 0, underPointer = false) {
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

const when = (target, type) => new Promise((done) => target.addEventListener(type, done, { once: true }));

const reader = {
  async read({ boxes, scope }) {
    while (!document.body && document.readyState === "loading") {
      await Promise.race([when(document, "readystatechange"), new Promise((done) => setTimeout(done, 20))]);
    }
    addEventListener(FIND_EVENT, answerFind); // again each time, since document.open() removes it
    elements = new Map();
    const top = document.body ?? document.documentElement;
    try {
      return JSON.stringify(top ? flatten(outline(top, keyFor, scope && findByKey(scope)), boxes) : []);
    } finally {
      factsCache.clear();
      labelsByRoot.clear();
    }
  },

  // Returns a frame's element, or null if its document has not loaded. Waits briefly for one that is loading.
  async frame(key) {
    const frame = elements.get(key);
    const awaited = () =>
      /^(?!about:|javascript:)./.test(frame.src) && frame.contentDocument?.URL === "about:blank" && !frame.contentDocument.body?.firstChild;
    if (frame && awaited() && frame.loading !== "lazy") {
      await Promise.race([when(frame, "load"), new Promise((done) => setTimeout(done, 250))]);
    }
    return frame && !awaited() ? frame : null;
  },
};

export default (mask, controlRoles) => {
  Object.assign(settings, { mask, controlRoles: new Set(controlRoles) });
  return reader;
};
