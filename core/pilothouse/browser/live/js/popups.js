// Finds the menus and lists of options that a page has opened over its content.

import { contains, focusedElement, matches } from "../../js/lib/dom.js";
import { selfAndAncestors, styleOf } from "./elements.js";

export const LISTS = "[role=menu], [role=listbox]";
const MOST_WRAPPERS = 3;

function isOutlined(element) {
  const { boxShadow, borderTopWidth, borderLeftWidth } = styleOf(element);
  return boxShadow !== "none" || (parseFloat(borderTopWidth) > 0 && parseFloat(borderLeftWidth) > 0);
}

// A sidebar may have the same role, but it does not float, or is neither in use nor outlined.
export function isPopup(list) {
  const around = [...selfAndAncestors(list)].slice(0, MOST_WRAPPERS + 1);
  const depth = around.findIndex((up) => /absolute|fixed/.test(styleOf(up).position));
  if (depth < 0 || around[depth].getBoundingClientRect().height >= innerHeight) return false;
  const focus = focusedElement();
  const isInUse = focus && (contains(around[depth], focus) || matches(focus, "[aria-expanded=true]"));
  return isInUse || around.slice(0, depth + 1).some(isOutlined);
}

// Returns blocks that draw a list's left and right edges, level with each line of its `blocks`.
// A border is too thin for cells, and without one an option reads as the value of what is beside it.
export function edgeBlocks(list, blocks) {
  const { left, right } = list.getBoundingClientRect();
  const rows = [];
  for (const [run] of blocks.flatMap((block) => block.lines)) {
    if (!rows.some((row) => Math.abs(row.y - run.y) < run.height / 2)) rows.push(run);
  }
  return rows.flatMap(({ y, height }) =>
    [left - 2, right - 2].map((x) => ({ lines: [[{ text: "│", x, y, width: 4, height, colour: 0x808080 }]], left: x, right: x + 4 })),
  );
}
