// Cuts a text node into the runs that can be seen, one for each line.

import { parentOf } from "../../js/lib/dom.js";
import { styleOf } from "./elements.js";
import { PRIVATE_USE } from "./icons.js";
import { clipperAt, effectsOn, inViewport, isDrawn, isVisibleAt, rgba, textStyleOf } from "./visibility.js";

const LONG_NODE = 4000;
const TEST_EVERY = 120; // pixels
// Scripts that are written without spaces can break after any character.
const WORDS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]|[^\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]{1,200}/gu;
const RIGHT_TO_LEFT = /[\p{sc=Hebrew}\p{sc=Arabic}]/u;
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

function* lettersOf(node, start, word) {
  for (const { segment, index } of new Intl.Segmenter().segment(word)) {
    const [from, to] = [start + index, start + index + segment.length];
    const box = boxesOf(node, from, to).at(-1);
    if (box) yield { start: from, end: to, box };
  }
}

// Yields each word, or its letters if it is broken over lines or only a part of it can be seen.
function* wordsOf(node, isSeenAt) {
  const long = node.length > LONG_NODE;
  const words = new RegExp(WORDS);
  words.lastIndex = long ? firstOffsetInView(node) : 0;
  for (const word of node.data.matchAll(words)) {
    const [start, end] = [word.index, word.index + word[0].length];
    const boxes = boxesOf(node, start, end);
    if (!boxes.length) continue;
    if (long && boxes[0].top > innerHeight) return;
    const seen = boxes.length === 1 ? pointsAlong(boxes[0]).map((x) => isSeenAt(boxes[0], x)) : [];
    if (seen.includes(true) !== seen.includes(false)) {
      yield { start, end, box: boxes[0], isSeen: seen[0] };
      continue;
    }
    for (const letter of lettersOf(node, start, word[0])) {
      yield { ...letter, isSeen: isSeenAt(letter.box, letter.box.x + letter.box.width / 2) };
    }
  }
}

// Returns the values of x at which to test whether a line of text is covered or clipped.
function pointsAlong({ x, width }) {
  const inset = Math.min(3, width / 2);
  const steps = Math.min(Math.ceil(width / TEST_EVERY), 40);
  return Array.from({ length: steps + 1 }, (_, step) => x + inset + ((width - 2 * inset) * step) / steps);
}

function piecesOf(node, element) {
  const boxes = boxesOf(node, 0, node.length);
  if (!boxes.some(inViewport) || !isDrawn(element)) return [];
  // A hit test names the host, not the slot, for text that is slotted bare.
  const hit = node.assignedSlot ? node.parentElement : element;
  const isSeenAt = (box, x) => isVisibleAt(hit, x, box.y + box.height / 2);
  const clearLines = boxes.filter((box) => inViewport(box) && pointsAlong(box).every((x) => isSeenAt(box, x)));
  if (boxes.length === 1 && clearLines.length) {
    const { x, y, width, height } = boxes[0];
    const [start, end] = [node.data.search(/\S/), node.data.trimEnd().length];
    return [{ start, end, x, y, width, height }];
  }
  const isClear = (box, x) => clearLines.some((line) => line.y === box.y && line.left <= x && x <= line.right);
  const pieces = [];
  let [piece, hidden] = [null, null];
  for (const { start, end, box, isSeen } of wordsOf(node, (each, x) => isClear(each, x) || isSeenAt(each, x))) {
    if (!isSeen) {
      if (piece && sameLine(piece, box)) piece.cutAfter = true;
      [piece, hidden] = [null, box];
    } else if (piece && sameLine(piece, box)) {
      const x = Math.min(piece.x, box.x);
      Object.assign(piece, { end, x, width: Math.max(piece.x + piece.width, box.right) - x });
    } else {
      const cutBefore = hidden && sameLine(hidden, box);
      piece = { start, end, cutBefore, x: box.x, y: box.y, width: box.width, height: box.height };
      pieces.push(piece);
    }
  }
  return pieces;
}

export function asDisplayed(text, style) {
  if (style.webkitTextSecurity !== "none") return "•".repeat([...text].length);
  text = text.replace(PRIVATE_USE, " ");
  if (style.whiteSpaceCollapse === "collapse") text = text.replace(/\s+/g, " ");
  if (style.unicodeBidi.includes("override") && style.direction === "rtl" && !RIGHT_TO_LEFT.test(text)) text = [...text].reverse().join("");
  if (style.textTransform === "uppercase") return text.toUpperCase();
  if (style.textTransform === "lowercase") return text.toLowerCase();
  if (style.textTransform !== "capitalize") return text;
  return text.replace(/(?<!\S)\p{L}/gu, (letter) => letter.toUpperCase());
}

export function isLegible(element, style) {
  const { blur } = effectsOn(element);
  if (blur && blur >= parseFloat(style.fontSize) / 5) return false;
  return rgba(style.color).alpha >= 0.05 || style.backgroundClip === "text";
}

// Returns the box whose lower edge hides the end of a text node, if any does.
export function clipperBelow(node, element) {
  const last = boxesOf(node, 0, node.length).at(-1);
  const middle = last && last.y + last.height / 2;
  const clipper = last && clipperAt(element, last.x + 1, middle);
  const edge = clipper?.getBoundingClientRect().bottom;
  return edge < middle && edge < innerHeight - 1 && isDrawn(element) ? clipper : null;
}

export function runsOf(node, element) {
  const style = styleOf(parentOf(node));
  if (!isLegible(element, style)) return [];
  const selection = getSelection();
  const editing = element.isContentEditable && selection.focusNode === node;
  return piecesOf(node, element).map(({ start, end, cutBefore, cutAfter, ...box }) => {
    const run = { ...box, ...textStyleOf(element, style) };
    const before = cutBefore ? "…" : "";
    run.text = before + asDisplayed(node.data.slice(start, end), style) + (cutAfter ? "…" : "");
    const at = selection.focusOffset;
    if (editing && at >= start && at <= end + 1) {
      run.caret = [...(before + asDisplayed(node.data.slice(start, at), style))].length;
    }
    return run;
  });
}

// Cells have one size, in which a price's small cents or an exponent would join the number before.
export function setDigitsApart(line, run) {
  const before = line.at(-1);
  const isDenominator = /[⁰¹²³⁴-⁹][/⁄]$/.test((line.at(-2)?.text ?? "") + before.text) && run.height <= before.height;
  if (!isDenominator && (run.height > before.height * 0.9 || !/\d$/.test(before.text))) return;
  const small = isDenominator || run.y + run.height > before.y + before.height ? "₀₁₂₃₄₅₆₇₈₉" : "⁰¹²³⁴⁵⁶⁷⁸⁹";
  run.text = run.text.replace(/^\d+/, (digits) => [...digits].map((digit) => small[digit]).join(""));
}

export function markerOf(item) {
  const { display, listStyleType, listStylePosition, direction } = styleOf(item);
  if (display !== "list-item" || listStyleType === "none") return "";
  const { left, right, top, height } = item.getBoundingClientRect();
  const x = direction === "rtl" ? right + 8 : left - 8;
  if (listStylePosition === "outside" && (x < 0 || clipperAt(item, x, top + Math.min(height / 2, 10)))) return "";
  const style = getComputedStyle(item, "::marker");
  if (style.content === '""' || style.content === "none" || listStyleType === '""' || !isLegible(item, style)) return "";
  if (listStyleType.startsWith("disclosure")) return item.parentElement.open ? "▾ " : "▸ ";
  if (listStyleType !== "decimal") return "• ";
  let number = (item.parentElement.start ?? 1) - 1;
  for (const sibling of item.parentElement.children) {
    number = sibling.value || number + 1;
    if (sibling === item) break;
  }
  return `${number}. `;
}
