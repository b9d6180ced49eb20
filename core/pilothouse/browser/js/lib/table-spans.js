// Finds the columns of a table's row that have no cell of their own, since another cell spans them.

import { attribute, elementsIn } from "./dom.js";

const MOST_COLUMNS = 40;
const SPANNING = ":scope > * > :is([rowspan], [colspan], [aria-rowspan], [aria-colspan])";

const parentOf = (element) => Reflect.get(Element.prototype, "parentElement", element);
const spanOf = (cell, name) => parseInt(attribute(cell, name) ?? attribute(cell, `aria-${name}`) ?? 1);
const isDisplayed = (element) => getComputedStyle(element).display !== "none";

// Counts those right before a cell. `known` is a map that lasts for one reading.
export function spannedColumnsBefore(cell, known) {
  const row = parentOf(cell);
  const group = row && parentOf(row);
  if (!group) return undefined;
  if (!known.has(group)) known.set(group, Element.prototype.querySelector.call(group, SPANNING) && countIn(group));
  return known.get(group)?.get(cell);
}

function countIn(group) {
  const counts = new Map();
  const spanning = new Set([...Element.prototype.querySelectorAll.call(group, SPANNING)].map(parentOf));
  let rowsLeft = []; // by column
  for (const row of elementsIn(group)) {
    if (!(rowsLeft.some((left) => left > 0) || spanning.has(row)) || !isDisplayed(row)) continue;
    let [column, next] = [0, 0]; // `next` is the column after the last cell's first
    for (const cell of elementsIn(row).filter(isDisplayed)) {
      while (rowsLeft[column] > 0) column++;
      if (column > next) counts.set(cell, Math.min(column - next, MOST_COLUMNS));
      next = column + 1;
      const [across, down] = [Math.min(Math.max(spanOf(cell, "colspan") || 1, 1), MOST_COLUMNS), spanOf(cell, "rowspan")];
      for (const end = column + across; column < end; column++) rowsLeft[column] = down === 0 ? Infinity : down;
    }
    rowsLeft = rowsLeft.map((left) => left - 1);
  }
  return counts;
}
