// Describes an element well enough to tell it from others. It never quotes a field's value.

import { shortText } from "./lib/dom.js";

export default (element) => {
  const tag = element.localName + (element.id ? `#${element.id}` : "");
  const own = element.getAttribute("aria-label") ?? shortText(element, 80);
  const around = shortText(element.closest("tr, li, [role=row], article") ?? element.parentElement, 80);
  return [
    `<${tag}>`,
    own && JSON.stringify(own),
    around && around !== own && `in ${JSON.stringify(around)}`,
    !element.checkVisibility() && "(hidden)",
  ]
    .filter((each) => each)
    .join(" ");
};
