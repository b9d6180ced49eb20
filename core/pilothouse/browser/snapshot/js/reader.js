// Creates the object through which the hub reads one document. A key stands for one element for as
// long as that keeps its role and name, and no other document has the same key.

import { findByKey, offerElements } from "../../js/lib/element-bridge.js";
import { forgetSeen } from "../../js/lib/seen-text.js";
import { concludeLast, noteRest, noteShown, partThatMayDiffer, untilQuiet, watch } from "./changes.js";
import { childrenOf, factsCache, shadowOf } from "./element-style.js";
import { explaining, isUnsure } from "./internals.js";
import { labelsByRoot } from "./names.js";
import { outline } from "./outline.js";
import { partWith } from "./part.js";
import { beginReading, reading } from "./reading.js";
import { flatten } from "./rows.js";
import { settings } from "./settings.js";

const SPARE_ELEMENTS = 20000;
const prefix = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
const lastSeen = new WeakMap();
let issued = 0;
let stopOffering = null;
let scoped = {}; // the last scope, whose key answers only once
let elements = new Map(); // by key, as of the last whole reading and those of parts since
let mostElements = SPARE_ELEMENTS;

function keyFor(element, role, name) {
  let seen = lastSeen.get(element);
  if (seen?.role !== role || seen.name !== name) lastSeen.set(element, (seen = { role, name, key: `${prefix}-${++issued}` }));
  elements.set(seen.key, element);
  return seen.key;
}

// Returns the part of the document that a reading is to cover, or null for all of it.
function partFor({ keys, holder, changes }) {
  if (elements.size > mostElements) return null; // which frees the elements that have gone
  if (changes) return partThatMayDiffer(elements.size);
  const known = (some) => some.map((key) => elements.get(key)).filter((each) => each?.isConnected);
  const places = known(keys ?? []);
  return places.length ? partWith([...places, ...known(holder.whole ? [holder.key] : [])], [...places, ...known([holder.key])]) : null;
}

const when = (target, type) => new Promise((done) => target.addEventListener(type, done, { once: true }));

const reader = {
  untilQuiet,
  ...explaining,

  // With `again`, this reading takes the place of the last. The changes in a `preview` are told again
  // by the next. With `rest`, the rows are only noted.
  async read({ boxes, scope, shown, unseen, again, preview, rest, ...extent }) {
    while (!document.body && document.readyState === "loading") {
      await Promise.race([when(document, "readystatechange"), new Promise((done) => setTimeout(done, 20))]);
    }
    stopOffering?.();
    stopOffering = offerElements((key) => elements.get(key)); // again each time, since document.open() ends it
    const top = document.body ?? document.documentElement;
    concludeLast(again);
    if (scope && scope !== scoped.key) scoped = { key: scope, element: findByKey(scope) };
    try {
      const part = partFor(extent);
      beginReading({ unseen, whole: !part });
      if (!part) elements = new Map();
      const children = (element) => {
        if (shown && shadowOf(element)) watch(shadowOf(element));
        return (part?.children ?? childrenOf)(element);
      };
      const rows = top ? flatten(outline(top, keyFor, scope && scoped.element, children), boxes) : [];
      if (!part) mostElements = 2 * elements.size + SPARE_ELEMENTS;
      if (shown) noteShown(rows, { part, marks: extent.changes, keyOf: (element) => lastSeen.get(element)?.key, elementOf: (key) => elements.get(key) });
      if (preview) concludeLast(true);
      if (rest) noteRest(rows.splice(0));
      return JSON.stringify({ rows, whole: !part, goes_on: Boolean(part?.isBeginning && part.cut.length), unsure: isUnsure(), hidden_characters: reading.hiddenCharacters });
    } finally {
      factsCache.clear();
      labelsByRoot.clear();
      forgetSeen();
      beginReading({}); // which frees its elements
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
