// Records which elements are acted on. It leaves nothing in the DOM: the target is known only to
// this closure.
(truth, present, action) => {
  const matches = truth ? [...document.querySelectorAll(truth)] : [];
  if (matches.length !== Number(present)) throw Error(`${matches.length} elements match ${truth}`);
  const [target] = matches;
  if (target && !target.checkVisibility()) throw Error(`${truth} is hidden`);

  const seen = { hit: false, others: [] };
  const effect = { click: "click", hover: "mousemove", check: "click" }[action] ?? "input";
  const describe = (element) =>
    `${element.outerHTML.slice(0, 160)} in "${element.parentElement?.innerText.slice(0, 80)}"`;

  function note({ type, target: element }) {
    const isTarget = target?.contains(element) || (target && element.control === target);
    if (isTarget) seen.hit ||= type === effect;
    else if (!seen.others.includes(describe(element))) seen.others.push(describe(element));
  }
  // Not mouseover, which also fires when a page loads under a resting pointer.
  for (const type of new Set(["pointerdown", "click", "input", "change", effect])) {
    addEventListener(type, note, true);
  }

  addEventListener("click", (event) => event.target.closest("a") && event.preventDefault(), true);
  addEventListener("submit", (event) => event.preventDefault(), true);
  history.back = window.open = () => null;
  window[Symbol.for("oracle")] = seen;
  return true;
}
