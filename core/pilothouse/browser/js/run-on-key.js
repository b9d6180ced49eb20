// Wraps `run` so that it takes an element's key in place of the element. Throws `notFound` if no
// element answers.

import { findByKey } from "./lib/element-bridge.js";

export default (run, notFound) => ([key, argument]) => {
  const element = findByKey(key);
  if (!element) throw notFound;
  return run(element, argument);
};
