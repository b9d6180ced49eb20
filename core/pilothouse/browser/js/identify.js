// What tells a control from its look-alikes, and stays the same when the page only redraws it.
(element) => {
  const telling = /^(id|name|type|href|src|for|form.*|action|method|on.+|data-.+|hx-.+)$/;
  const passing = /^data-(.*state|hover.*|focus.*|highlighted)$/;
  const attributes = (node) =>
    [...(node?.attributes ?? [])]
      .filter(({ name }) => telling.test(name) && !passing.test(name))
      .map(({ name, value }) => [name, value])
      .sort();
  const words = (node) => (node?.innerText ?? "").trim().replace(/\s+/g, " ").slice(0, 5000);
  const row = element.closest("tr, li, [role=row], article");
  const form = element.form ?? element.closest("form");
  const hidden = [...(form?.querySelectorAll("input[type=hidden]") ?? [])];
  const typedInto = element.matches("textarea, select") || element.isContentEditable;
  const fixedValue = element.matches("button, [type=submit], [type=checkbox], [type=radio]");
  return {
    tag: element.localName,
    text: element.ariaLabel ?? (typedInto || element.matches("body, html") ? "" : words(element)),
    row: typedInto ? "" : words(row),
    marks: JSON.stringify([
      [element, element.closest("a, button"), row, form].map(attributes),
      hidden.map(({ name, value }) => [name, value]),
      fixedValue && element.value,
      location.href,
      performance.timeOrigin,
    ]),
  };
}
