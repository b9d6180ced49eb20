// A Playwright selector engine for snapshot keys. KEY matches the element that has that key. +KEY
// matches nothing, but gives that key to the element in which it is looked for, for one lookup.

import { findByKey, offerElements } from "./lib/element-bridge.js";

export default {
  queryAll(root, key) {
    if (!key.startsWith("+")) return [findByKey(key)].filter((each) => each);
    const stop = offerElements((asked) => (`+${asked}` === key ? (stop(), root) : null));
    return [];
  },
};
