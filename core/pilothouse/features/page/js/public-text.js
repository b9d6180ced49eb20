// An element's visible text, with that of each private editor masked.
(element, mask) => {
  const PRIVATE = Symbol.for("pilothouse.private");
  let text = element.innerText ?? element.textContent;
  if (element.closest("[contenteditable]")?.[PRIVATE]) return text.trim() && mask;
  for (const editor of element.querySelectorAll("[contenteditable]")) {
    const typed = editor[PRIVATE] && editor.innerText.trim();
    if (typed) text = text.replaceAll(typed, mask);
  }
  return text;
}
