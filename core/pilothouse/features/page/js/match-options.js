// Finds the options of a select or a datalist that the given labels or values mean, or says why they
// cannot be chosen.

import { matches } from "../../../browser/js/lib/dom.js";

export const tidy = (text) => (text ?? "").replace(/[\s\u200b]+/g, " ").trim();

// Returns the one of `options` ({ label, value, aliases }) that a word means. A label comes before a
// value, since that is what a snapshot shows. With `labelOnly`, nothing else counts.
export function optionFor(options, word, labelOnly = false) {
  const text = tidy(word);
  const all = (isMeant) => options.filter(isMeant).sort((a, b) => a.disabled - b.disabled);
  const only = (found) => (found.length === 1 ? found[0] : null);
  const [labelled] = all(({ label }) => label === text);
  if (labelled || labelOnly) return labelled ?? null;
  return (
    all(({ value }) => value === word)[0] ??
    only(all(({ aliases }) => aliases?.includes(text))) ??
    only(all(({ label }) => label.toLowerCase() === text.toLowerCase()))
  );
}

export const optionsOf = (list) =>
  [...list.options].map((element) => ({
    element,
    label: tidy(element.label || element.value),
    value: element.value,
    disabled: matches(element, ":disabled") || element.hidden,
  }));

export default (target, wanted) => {
  const control = target.control ?? target;
  if (wanted.length > 1 && !(control.multiple && control.options)) return { problem: "many" };
  const options = optionsOf(control.list ?? control);
  const picked = [];
  for (const word of wanted) {
    const option = optionFor(options, word);
    if (!option) return { problem: "absent", word, labels: options.map(({ label }) => label) };
    if (option.disabled) return { problem: "disabled", word };
    picked.push(option);
  }
  return {
    indexes: picked.map(({ element }) => element.index),
    values: picked.map(({ value }) => value),
    labels: picked.map(({ label }) => label),
    chosen: options.every((option) => option.element.selected === picked.includes(option)),
  };
};
