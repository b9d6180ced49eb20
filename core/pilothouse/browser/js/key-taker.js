// How an element takes keys. Code editors keep an unseen field that they empty after each key.
(element) => {
  const box = element.getBoundingClientRect();
  const unseen = box.width <= 2 || box.height <= 2 || getComputedStyle(element).opacity === "0";
  if (element.matches(":read-write")) return unseen ? "page" : "field";
  if (element.matches("a, button, input, textarea, summary")) return "control";
  return element.closest("canvas, [role=application]") ? "canvas" : "page";
}
