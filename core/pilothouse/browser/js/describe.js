// Enough about each of the first few elements to tell them apart. Never a field's value.
(elements) => {
  const words = (node) => (node?.innerText ?? "").trim().replace(/\s+/g, " ").slice(0, 80);
  return elements.slice(0, 8).map((element) => {
    const tag = element.localName + (element.id ? `#${element.id}` : "");
    const own = element.getAttribute("aria-label") ?? words(element);
    const around = words(element.closest("tr, li, [role=row], article") ?? element.parentElement);
    return [
      `<${tag}>`,
      own && JSON.stringify(own),
      around && around !== own && `in ${JSON.stringify(around)}`,
      !element.checkVisibility() && "(hidden)",
    ]
      .filter(Boolean)
      .join(" ");
  });
}
