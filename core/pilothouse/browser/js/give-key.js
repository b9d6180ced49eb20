// Lets other worlds find an element by a key, for as long as the element lasts.

import { offerElements } from "./lib/element-bridge.js";

export default (element, key) => {
  const known = new WeakRef(element);
  const stop = offerElements((asked) => (known.deref() ? asked === key && known.deref() : stop()));
};
