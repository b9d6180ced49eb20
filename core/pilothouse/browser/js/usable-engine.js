// A Playwright selector engine that keeps the element in which it is asked, if a person could use it.

import { isUsable } from "./lib/usable.js";

export default {
  queryAll: (element) => (isUsable(element) ? [element] : []),
};
