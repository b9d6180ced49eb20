// Puts the rows and cells of a table, as content.js has read it, in the order in which they
// are drawn. A grid may keep them in any order, and draw one row as several, such as for fixed columns.

// Takes the parts with these tags out of a list, however deep, and returns them and the rest.
function takeOut(parts, tags, taken = []) {
  const rest = parts.flatMap((part) => {
    if (tags.includes(part.tag)) return taken.push(part) && [];
    if (!part.parts || part.element !== undefined) return [part];
    const [, inner] = takeOut(part.parts, tags, taken);
    return part.tag === "table" || part.tag === "caption" ? [1, ...inner, 1] : [{ ...part, parts: inner }];
  });
  return [taken, rest];
}

const isNumbered = (items) => items.every((each) => each.index);
const inOrder = (items) => (isNumbered(items) ? items.sort((a, b) => a.index - b.index) : items);
const hasContent = (parts) => parts.some((part) => (typeof part === "string" ? part.trim() : part.tag === "img" || part.tag === "iframe" || (part.parts && hasContent(part.parts))));

function cellsOf(pieces) {
  const [cells, loose] = takeOut(pieces.flatMap((piece) => piece.parts), ["td", "th"]);
  const filled = inOrder(cells).flatMap(withSpanned);
  return hasContent(loose) ? [...filled, { tag: "td", parts: loose }] : filled;
}

// Puts an empty cell in each column before this one that another cell spans.
function withSpanned(cell, at, cells) {
  if (cells[at + 1]?.spanned) cell.colspan = undefined;
  return cell.spanned ? [...Array.from({ length: cell.spanned }, () => ({ tag: cell.tag, parts: [] })), cell] : cell;
}

// Rewrites the table that ends `parts`. What it holds outside any row is moved before it.
export function gatherRows(parts) {
  const table = parts.pop();
  const [pieces, rest] = takeOut(table.parts, ["tr"]);
  const numbered = isNumbered(pieces);
  const byRow = Map.groupBy(inOrder(pieces), (piece, position) => (numbered ? piece.index : position));
  const rows = [...byRow.values()].map((row) => ({ tag: "tr", parts: cellsOf(row) })).filter((row) => hasContent(row.parts));
  for (const part of rest) parts.push(part);
  parts.push(1, { tag: "table", parts: rows, loaded: byRow.size, total: table.total });
}
