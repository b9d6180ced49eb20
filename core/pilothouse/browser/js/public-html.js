// An element's HTML, with the value attribute of each private field masked.
(element, [outer, mask]) => {
  let html = outer ? element.outerHTML : element.innerHTML;
  for (const field of element.querySelectorAll("input[value]")) {
    if (field.type !== "password" && !field[Symbol.for("pilothouse.private")]) continue;
    const masked = field.cloneNode();
    masked.setAttribute("value", field.getAttribute("value") && mask);
    html = html.replaceAll(field.outerHTML, () => masked.outerHTML);
  }
  return html;
}
