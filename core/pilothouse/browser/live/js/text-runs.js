// Cuts a text node into the runs that can be seen, one for each line.

import { parentOf } from "../../js/lib/dom.js";
import { styleOf } from "./elements.js";
import { inViewport, isDrawn, isVisibleAt, rgba, textStyleOf } from "./visibility.js";

const LONG_NODE = 4000;
// Scripts that are written without spaces can break after any character.
const WORDS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]|[^\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]{1,200}/gu;
export const range = document.createRange();

function boxesOf(node, start, end) {
  range.setStart(node, start);
  range.setEnd(node, end);
  return [...range.getClientRects()].filter((box) => box.width > 0 && box.height > 3);
}

export function sameLine(one, other) {
  const apart = Math.abs(one.y + one.height / 2 - other.y - other.height / 2);
  return apart < Math.max(one.height, other.height) / 2;
}

// Skips what has scrolled away in a log or a plain text file, without measuring every word.
function firstOffsetInView(node) {
  let [low, high] = [0, node.length];
  while (high - low > LONG_NODE / 8) {
    const middle = (low + high) >> 1;
    if (boxesOf(node, middle, middle + 100).at(-1)?.bottom < 0) low = middle;
    else high = middle;
  }
  return low;
}

function* wordsOf(node) {
  const long = node.length > LONG_NODE;
  const words = new RegExp(WORDS);
  words.lastIndex = long ? firstOffsetInView(node) : 0;
  for (const word of node.data.matchAll(words)) {
    let start = word.index;
    const whole = boxesOf(node, start, start + word[0].length);
    if (long && whole[0]?.top > innerHeight) return;
    for (const part of whole.length > 1 ? word[0] : [word[0]]) {
      const end = start + part.length;
      const box = whole.length > 1 ? boxesOf(node, start, end).at(-1) : whole[0];
      if (box) yield { start, end, box };
      start = end;
    }
  }
}

function piecesOf(node, element) {
  const boxes = boxesOf(node, 0, node.length);
  if (!boxes.some(inViewport) || !isDrawn(element)) return [];
  // A hit test names the host, not the slot, for text that is slotted bare.
  const hit = node.assignedSlot ? node.parentElement : element;
  const seen = (box, share) => isVisibleAt(hit, box.x + box.width * share, box.y + box.height / 2);
  const shares = boxes[0].width > 120 ? [0.05, 0.5, 0.95] : [0.1, 0.9];
  if (boxes.length === 1 && shares.every((share) => seen(boxes[0], share))) {
    const { x, y, width, height } = boxes[0];
    const [start, end] = [node.data.search(/\S/), node.data.trimEnd().length];
    return [{ start, end, x, y, width, height }];
  }
  const pieces = [];
  let piece = null;
  for (const { start, end, box } of wordsOf(node)) {
    if (!seen(box, 0.5) && !seen(box, 0.05)) {
      piece = null;
    } else if (piece && sameLine(piece, box)) {
      const x = Math.min(piece.x, box.x);
      Object.assign(piece, { end, x, width: Math.max(piece.x + piece.width, box.right) - x });
    } else {
      piece = { start, end, x: box.x, y: box.y, width: box.width, height: box.height };
      pieces.push(piece);
    }
  }
  return pieces;
}

function asDisplayed(text, style) {
  if (style.webkitTextSecurity !== "none") return "•".repeat([...text].length);
  if (style.whiteSpaceCollapse === "collapse") text = text.replace(/\s+/g, " ");
  if (style.textTransform === "uppercase") return text.toUpperCase();
  if (style.textTransform === "lowercase") return text.toLowerCase();
  if (style.textTransform !== "capitalize") return text;
  return text.replace(/(?<!\S)\p{L}/gu, (letter) => letter.toUpperCase());
}

export function runsOf(node, element) {
  const style = styleOf(parentOf(node));
  const invisible = rgba(style.color).alpha < 0.05 && style.backgroundClip !== "text";
  if (invisible) return [];
  const selection = getSelection();
  const editing = element.isContentEditable && selection.focusNode === node;
  return piecesOf(node, element).map(({ start, end, ...box }) => {
    const run = { ...box, ...textStyleOf(element, style) };
    run.text = asDisplayed(node.data.slice(start, end), style);
    const at = selection.focusOffset;
    if (editing && at >= start && at <= end + 1) {
      run.caret = [...asDisplayed(node.data.slice(start, at), style)].length;
    }
    return run;
  });
}

export function markerOf(item) {
  const { display, listStyleType } = styleOf(item);
  if (display !== "list-item" || listStyleType === "none") return "";
  if (listStyleType.startsWith("disclosure")) return item.parentElement.open ? "▾ " : "▸ ";
  if (listStyleType !== "decimal") return "• ";
  let number = (item.parentElement.start ?? 1) - 1;
  for (const sibling of item.parentElement.children) {
    number = sibling.value || number + 1;
    if (sibling === item) break;
  }
  return `${number}. `;
}
