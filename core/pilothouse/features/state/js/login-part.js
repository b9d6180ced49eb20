// Finds the "username" field before a sign-in form's field, or the "submit" button after it.

export default (field, part) => {
  const root = field.getRootNode();
  const near = (selector, side) =>
    [...root.querySelectorAll(selector)].filter(
      (each) =>
        (each.form ?? each.closest("form")) === field.form &&
        field.compareDocumentPosition(each) & side &&
        each.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
        each.getBoundingClientRect().right + scrollX > 1,
    );

  if (part === "username") {
    const fields = near("input:not(:disabled, [readonly])", Node.DOCUMENT_POSITION_PRECEDING)
      .filter((each) => ["text", "email", "tel"].includes(each.type));
    const named = (each) => /user|mail|login/i.test([each.autocomplete, each.name, each.id, each.type]);
    return fields.findLast(named) ?? fields.at(-1) ?? null;
  }

  const buttons = near("button, input[type=submit], [role=button]", Node.DOCUMENT_POSITION_FOLLOWING);
  const label = (each) => (each.innerText || each.value || each.ariaLabel || "").trim();
  const sends = (each) => /^((sign|log)[ -]?(in|on)|continue|next|submit)$/i.test(label(each));
  // Without one, Enter in the field presses the form's default button.
  return buttons.find(sends) ?? null;
};
