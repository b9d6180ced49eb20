// Brings the marks on private fields up to date, and returns what the fields hold. `released` has
// the ids of fields to unmark, and `recognised` the indexes of fields to mark. With `unmarked`, the
// other fields' values are returned too.

import { allFields, namesOf } from "./lib/fields.js";
import { FIELD_ID, PRIVATE } from "./lib/private.js";

// A code editor takes keys in a field that it keeps empty, so that field's mark is the editor's.
function mayDrawElsewhere(field) {
  const isPlaced = (element) => element && /absolute|fixed/.test(getComputedStyle(element).position);
  return field.editContext || (field.localName === "textarea" && (isPlaced(field) || isPlaced(field.parentElement)));
}

export default ({ released, recognised, unmarked }) => {
  const found = { private: [], others: [] };
  allFields().forEach((field, index) => {
    if (/^(checkbox|radio|file|button|submit|reset|image)$/.test(field.type)) return;
    if (released.includes(field[FIELD_ID])) {
      delete field[PRIVATE];
      delete field[FIELD_ID];
    }
    if (field.type === "password") field[PRIVATE] = true;
    if (!field[PRIVATE] && !unmarked) return;
    const value = typeof field.value === "string" ? field.value : field.innerText.trim();
    if (!value) return field[PRIVATE] === "typed" && !mayDrawElsewhere(field) && delete field[PRIVATE];
    if (recognised.includes(index)) field[PRIVATE] ||= "typed";
    if (!field[PRIVATE]) return found.others.push([index, value.slice(0, 4096)]);
    // React copies what is typed into the attribute, where selectors could spell it out.
    if (field.getAttribute("value") === value) {
      field.setAttribute("value", "•");
      if (field.value !== value) field.setAttribute("value", value); // it was not typed
    }
    found.private.push([value, namesOf(field)]);
  });
  return found;
};

export function namesAt(indexes) {
  const fields = allFields();
  return indexes.map((index) => namesOf(fields[index]));
}
