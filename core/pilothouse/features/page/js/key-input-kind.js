// Tells how an element that is no editor takes keys: as a "field", a "control", a "canvas" or the "page".

export default (element) => {
  if (element.matches(":read-write")) return "field";
  if (element.matches("a, button, input, textarea, summary")) return "control";
  return element.closest("canvas, [role=application]") ? "canvas" : "page";
};
