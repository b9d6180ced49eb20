// Tells whether a control still holds what the last input left in it, apart from an input mask's
// formatting.

import { MONITOR } from "./lib/activity.js";

export default (control) => {
  const monitor = window[MONITOR];
  const entered = monitor?.entered.get(control);
  if (entered === undefined) return false;
  const [then, now] = [entered, monitor.stateOf(control)].map((text) =>
    text.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase(),
  );
  return then ? now.includes(then) : !now;
};
