// Whether a control still holds what the last input left in it, give or take a mask.
(control) => {
  const witness = window[Symbol.for("pilothouse.witness")];
  const entered = witness?.entered.get(control);
  if (entered === undefined) return false;
  const [then, now] = [entered, witness.setting(control)].map((text) =>
    text.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase(),
  );
  return then ? now.includes(then) : !now;
}
