// Finds the field that a person would write in after a click on something that is no field itself:
// the only one inside it, or the helper of the editor that draws it. Returns null if there is none.

import { findAll, matches, parentOf, shadowOf } from "../../../browser/js/lib/dom.js";
import { isHelper, viewOf } from "../../../browser/js/lib/helper-fields.js";

const NO_TEXT = /^(hidden|checkbox|radio|file|button|submit|reset|image)$/;

function takesText(element) {
  if (matches(element, "input, textarea")) return !NO_TEXT.test(element.type);
  return element.editContext || (element.isContentEditable && !element.parentElement?.isContentEditable);
}

function fieldsIn(top) {
  const all = [top, shadowOf(top)].flatMap((root) => (root ? findAll(root, "*") : []));
  const fields = all.filter((each) => takesText(each) && each.checkVisibility({ visibilityProperty: true }));
  const writable = fields.filter((each) => !each.readOnly && !each.disabled);
  return writable.length ? writable : fields;
}

const only = (fields) => (fields.length === 1 ? fields[0] : null);

// A frame of another origin is left out: the step was not checked against that origin.
export const inFrame = (frame) => (frame.contentDocument ? fieldsIn(frame.contentDocument).length === 1 : false);

export const inDocument = () => only(fieldsIn(document));

export default (target) => {
  const inside = fieldsIn(target);
  if (inside.length) return only(inside);
  if (target.closest("a, button")) return null;
  for (let around = parentOf(target), up = 0; around && around !== document.body && up < 10; around = parentOf(around), up++) {
    const fields = fieldsIn(around);
    if (fields.length) return only(fields.filter((each) => isHelper(each) && viewOf(each) === around));
  }
  return null;
};
