// Tells how an element takes keys: as a "field", a "control", a "canvas" or the "page". Code
// editors keep a hidden field that they empty after each key, which counts as the page.

export default (element) => {
  const box = element.getBoundingClientRect();
  const style = getComputedStyle(element);
  const unseen = Math.min(box.width, box.height) <= 2 || parseFloat(style.width) <= 2 || style.opacity === "0";
  if (element.matches(":read-write")) return unseen ? "page" : "field";
  if (element.matches("a, button, input, textarea, summary")) return "control";
  return element.closest("canvas, [role=application]") ? "canvas" : "page";
};
