// Brings the marks on private fields up to date, and says what the fields hold.
// A mark is true on a field for secrets, and "typed" on any other while it holds a person's text.
(fields, { released, recognised, unmarked }, namesOf) => {
  const PRIVATE = Symbol.for("pilothouse.private");
  const FIELD_ID = Symbol.for("pilothouse.fieldId");
  const found = { private: [], others: [] };
  fields.forEach((field, index) => {
    if (/^(checkbox|radio|file|button|submit|reset|image)$/.test(field.type)) return;
    if (released.includes(field[FIELD_ID])) {
      delete field[PRIVATE];
      delete field[FIELD_ID];
    }
    if (field.type === "password") field[PRIVATE] = true;
    if (!field[PRIVATE] && !unmarked) return;
    const value = typeof field.value === "string" ? field.value : field.innerText.trim();
    if (!value) return field[PRIVATE] === "typed" && delete field[PRIVATE];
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
}
