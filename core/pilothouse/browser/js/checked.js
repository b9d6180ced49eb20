// true, false or "mixed", once the page has had time to react; null if it cannot be checked.
async (target, settleMs) => {
  if (settleMs) {
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done, settleMs)));
  }
  const box = target.control ?? target;
  if (box.type === "checkbox" || box.type === "radio") return box.indeterminate ? "mixed" : box.checked;
  const state = box.getAttribute("aria-checked");
  return state === null ? null : state === "mixed" ? state : state === "true";
}
