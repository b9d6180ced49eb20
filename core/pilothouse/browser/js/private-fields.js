// What the password fields, and those that a person typed a secret into, hold now.
(fields) =>
  fields.flatMap((field) => {
    const PRIVATE = Symbol.for("pilothouse.private");
    const { value } = field;
    if (!value || !(field.type === "password" || field[PRIVATE])) return [];
    field[PRIVATE] = true;
    // React copies what is typed into the attribute, where selectors could spell it out.
    if (field.getAttribute("value") === value) {
      field.setAttribute("value", "•");
      if (field.value !== value) field.setAttribute("value", value); // it was not typed
    }
    return [[value, [field.name, field.id].filter(Boolean)]];
  })
