// Reads the state of a checkbox or the like: true, false or "mixed". Returns null if the element
// cannot be checked.

export default (target) => {
  const box = target.control ?? target;
  if (box.type === "checkbox" || box.type === "radio") return box.indeterminate ? "mixed" : box.checked;
  const state = box.getAttribute("aria-checked");
  return state === null ? null : state === "mixed" ? state : state === "true";
};
