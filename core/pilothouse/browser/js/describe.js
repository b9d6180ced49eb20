// Describes each of the first few elements well enough to tell them apart. It never quotes a
// field's value.

import { shortText } from "./lib/dom.js";

export default (elements) => {
  return elements.slice(0, 8).map((element) => {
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
  });
};
