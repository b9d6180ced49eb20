// Returns an element's visible text, with that of each private editor masked.

import { isMarked } from "../../../browser/js/lib/private.js";

export default (element, mask) => {
  let text = element.innerText ?? element.textContent;
  if (isMarked(element.closest("[contenteditable]"))) return text.trim() && mask;
  for (const editor of element.querySelectorAll("[contenteditable]")) {
    const typed = isMarked(editor) && editor.innerText.trim();
    if (typed) text = text.replaceAll(typed, mask);
  }
  return text;
};
