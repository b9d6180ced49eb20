// Creates the object through which the hub reads one document. A key stands for one element for as
// long as that keeps its role and name, and no other document has the same key.

import { findByKey, offerElements } from "../../js/lib/element-bridge.js";
import { factsCache } from "./element-style.js";
import { labelsByRoot } from "./names.js";
import { outline } from "./outline.js";
import { flatten } from "./rows.js";
import { settings } from "./settings.js";

const prefix = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
const lastSeen = new WeakMap();
let issued = 0;
let stopOffering = null;
let elements = new Map(); // by key, as of the last reading

function keyFor(element, role, name) {
  let seen = lastSeen.get(element);
  if (seen?.role !== role || seen.name !== name) lastSeen.set(element, (seen = { role, name, key: `${prefix}-${++issued}` }));
  elements.set(seen.key, element);
  return seen.key;
}

const when = (target, type) => new Promise((done) => target.addEventListener(type, done, { once: true }));

const reader = {
  async read({ boxes, scope }) {
    while (!document.body && document.readyState === "loading") {
      await Promise.race([when(document, "readystatechange"), new Promise((done) => setTimeout(done, 20))]);
    }
    stopOffering?.();
    stopOffering = offerElements((key) => elements.get(key)); // again each time, since document.open() ends it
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
