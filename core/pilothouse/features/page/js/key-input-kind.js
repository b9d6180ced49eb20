// Tells how an element that is no editor takes keys: as a "field", a "control", a "canvas" or the "page".

import { matches } from "../../../browser/js/lib/dom.js";

export default (element) => {
  if (matches(element, ":read-write")) return "field";
  if (matches(element, "a, button, input, textarea, summary")) return "control";
  return element.closest("canvas, [role=application]") ? "canvas" : "page";
};
