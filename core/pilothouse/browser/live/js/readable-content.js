// Collects the text that a picture of this document could show, whether or not it is scrolled into
// view. It reads the rendered text and not the text nodes, so that what the page hides does not
// withhold the view.

import { openRoots } from "../../js/lib/dom.js";
import { picturedField } from "../../js/lib/screen-content.js";
import { styleOf, toJson } from "./elements.js";
import { contentOf, textFields } from "./typing.js";

export default () => {
  const isReadable = (field) =>
    contentOf(field) && field.checkVisibility() && field.type !== "password" && styleOf(field).webkitTextSecurity === "none";
  const shadowRoots = openRoots(document).slice(1);
  return toJson({
    texts: [document.body?.innerText ?? "", ...shadowRoots.map((root) => root.textContent)],
    fields: textFields().filter(isReadable).map((field) => picturedField(field, contentOf(field))),
  });
};
