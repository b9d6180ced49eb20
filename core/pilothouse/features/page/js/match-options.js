// Finds the options of a select that the given values or labels mean, or says why they cannot be
// chosen.

export default (target, wanted) => {
  const select = target.control ?? target;
  if (select.localName !== "select") {
    return { problem: "is not a <select>; click it, and then click the option" };
  }
  if (wanted.length > 1 && !select.multiple) return { problem: "takes only one option" };
  const tidy = (text) => text.replace(/\s+/g, " ").trim();
  const all = [...select.options];
  const picked = [];
  for (const word of wanted) {
    const option =
      all.find((each) => each.value === word) ?? all.find((each) => tidy(each.label) === tidy(word));
    if (!option) {
      const labels = all.slice(0, 30).map((each) => JSON.stringify(tidy(each.label)));
      return { problem: `has no option ${JSON.stringify(word)}; it has ${labels.join(", ")}` };
    }
    if (option.matches(":disabled") || option.hidden) {
      return { problem: `does not let ${JSON.stringify(word)} be chosen: it is disabled` };
    }
    picked.push(option);
  }
  return {
    indexes: picked.map((option) => option.index),
    values: picked.map((option) => option.value),
    labels: picked.map((option) => tidy(option.label)),
    chosen: all.every((option) => option.selected === picked.includes(option)),
  };
};
