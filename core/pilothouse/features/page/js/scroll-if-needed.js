// Returns true if a control is usable where it is. Otherwise scrolls to it and returns false, since
// the page may then redraw.

import { matches } from "../../../browser/js/lib/dom.js";

export default async (control) => {
  const box = control.getBoundingClientRect();
  const hit = control.getRootNode().elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
  if (control.contains(hit) && !matches(control, ":disabled")) return true;
  control.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  return false;
};
