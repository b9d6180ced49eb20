// Collects what tells a control from its look-alikes, and what it would send. A redraw changes none
// of it.

import { findAll, matches, shortText } from "./lib/dom.js";

export default (element) => {
  const identifying = /^(id|name|type|href|src|for|form.*|action|method|on.+|data-.+|hx-.+)$/;
  const transient = /^data-(.*state|hover.*|focus.*|highlighted)$/;
  const row = element.closest("tr, li, [role=row], article");
  const form = element.form ?? element.closest("form");
  const typedInto = matches(element, "textarea, select") || element.isContentEditable;

  const marks = new Map(); // by the words in which a prompt names each
  const mark = (name, value) => (marks.get(name) ?? marks.set(name, []).get(name)).push(value);
  const holders = [["its", element], ["its", element.closest("a, button")], ["its row's", row], ["its form's", form]];
  for (const [whose, node] of holders) {
    for (const { name, value } of node?.attributes ?? []) {
      if (identifying.test(name) && !transient.test(name)) mark(`${whose} ${name}`, value);
    }
  }
  if (matches(element, "button, [type=submit], [type=checkbox], [type=radio]")) mark("its value", element.value);
  mark("its document", [location.href, performance.timeOrigin]);

  // A control outside a form may read any field of its dialog or page.
  const scope = form ?? element.closest("dialog, [role=dialog], [role=alertdialog]") ?? document;
  const fields = new Set(form?.elements instanceof HTMLFormControlsCollection ? form.elements : []);
  for (const field of findAll(scope, "input, textarea, select, [contenteditable], [aria-checked], [role=combobox]")) fields.add(field);
  const content = (field) => {
    if (matches(field, "[type=checkbox], [type=radio]")) return [field.checked, field.value];
    if (matches(field, "select")) return [...field.selectedOptions].map(({ value }) => value);
    return field.ariaChecked ?? field.value ?? field.textContent;
  };
  for (const field of fields) {
    // Outside a form, these two mostly hold tokens and playing times, which change by themselves.
    if (matches(field, "fieldset, output, object") || (!form && matches(field, "[type=hidden], [type=range]"))) continue;
    // Not `namesOf`: a prompt quotes this name, so it leaves out the text of the field inside its label.
    const label = [...(field.labels?.[0]?.childNodes ?? [])].filter((part) => !part.contains(field));
    const name = label.map((part) => part.textContent).join("").trim() || field.ariaLabel || field.name || field.id;
    if (!matches(field, "button:not([role])")) mark(name ? `the field "${name}"` : "a field", content(field));
  }
  return {
    tag: element.localName,
    text: element.ariaLabel ?? (typedInto || matches(element, "body, html") ? "" : shortText(element, 5000)),
    row: typedInto ? "" : shortText(row, 5000),
    marks: JSON.stringify(Object.fromEntries(marks)),
  };
};
