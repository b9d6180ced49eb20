// Returns an element's HTML, with the content of each private field and editor masked.

import { isPrivate } from "../../../browser/js/lib/private.js";

export default (element, { outer, mask }) => {
  let html = outer ? element.outerHTML : element.innerHTML;
  if (!outer && isPrivate(element.closest("textarea, [contenteditable]"))) return html && mask;
  for (const field of element.querySelectorAll("input[value], textarea, [contenteditable]")) {
    if (!isPrivate(field)) continue;
    const masked = field.cloneNode();
    if (field.localName === "input") masked.setAttribute("value", field.getAttribute("value") && mask);
    else masked.textContent = field.textContent && mask;
    html = html.replaceAll(field.outerHTML, () => masked.outerHTML);
  }
  return html;
};
