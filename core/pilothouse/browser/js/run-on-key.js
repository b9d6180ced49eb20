// Wraps `run` so that it takes an element's key in place of the element. Throws `notFound` if no
// element answers, which may only mean that the page has replaced a built-in that the lookup needs.

import { findByKey } from "./lib/element-bridge.js";

export default (run, notFound) => ([key, argument]) => {
  let element;
  try {
    element = findByKey(key);
  } catch {
    throw notFound;
  }
  if (!element) throw notFound;
  return run(element, argument);
};
