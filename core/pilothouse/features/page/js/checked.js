// true, false or "mixed"; null if it cannot be checked.
(target) => {
  const box = target.control ?? target;
  if (box.type === "checkbox" || box.type === "radio") return box.indeterminate ? "mixed" : box.checked;
  const state = box.getAttribute("aria-checked");
  return state === null ? null : state === "mixed" ? state : state === "true";
}
