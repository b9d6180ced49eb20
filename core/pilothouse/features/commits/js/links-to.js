// Tells whether this document is at an address, or has a link to it.

import { findAll } from "../../../browser/js/lib/dom.js";

export default (address) => {
  const { href } = new URL(address);
  // A link in an editor may be the agent's own text.
  return location.href === href || findAll(document, "a[href], area[href]").some((link) => link.href === href && !link.isContentEditable);
};
