// Makes runs of the text that style sheets put before and after an element.

import { styleOf } from "./elements.js";
import { PRIVATE_USE } from "./icons.js";
import { measurer } from "./controls.js";
import { asDisplayed, isLegible, range } from "./text-runs.js";
import { isDrawn, isMiddleVisible, textStyleOf } from "./visibility.js";
import { contentText } from "../../js/lib/content-text.js";

// Whether the text only stands for a picture, which icons.js names.
function isIcon(element, text, style) {
  if (/icon|awesome|symbols|glyph/i.test(style.fontFamily.split(",")[0])) return true;
  const named = text.trim().length === 1 && Element.prototype.closest.call(element, "[aria-label], [title]");
  return named && !named.textContent.trim();
}

// No script can measure such text. It is put beside the element's own content and inside its box,
// which is what the timeline covers if the text is private.
function boxInFlow(element, isBefore, width, height) {
  const end = isBefore ? 0 : -1;
  const outer = [...element.getClientRects()].at(end);
  if (!outer?.width || !outer.height) return null;
  range.selectNodeContents(element);
  const inner = [...range.getClientRects()].filter((box) => box.width).at(end);
  const { paddingLeft, textAlign } = styleOf(element);
  const share = /center/.test(textAlign) ? 0.5 : /right|end/.test(textAlign) ? 1 : 0;
  let x = outer.x + (share ? (outer.width - width) * share : parseFloat(paddingLeft));
  if (inner) x = isBefore === (styleOf(element).direction === "ltr") ? inner.left - width : inner.right;
  const line = inner ?? outer;
  const middle = Math.max(outer.top + 1, Math.min(line.y + line.height / 2, outer.bottom - 1));
  if (inner && Math.abs(inner.height - height) < height / 5) height = inner.height;
  width = Math.min(width, outer.width);
  return { x: Math.max(outer.left, Math.min(x, outer.right - width)), y: middle - height / 2, width, height };
}

// A positioned one, such as a badge, counts only where its middle lies on the element.
function placedBox(element, style, width, height) {
  if (style.position === "fixed" || styleOf(element).position === "static") return null;
  const outer = element.getBoundingClientRect();
  const sum = (...names) => names.reduce((total, name) => total + (parseFloat(style[name]) || 0), 0);
  const shift = new DOMMatrix(style.transform);
  const x = outer.x + sum("left", "marginLeft", "paddingLeft") + shift.e;
  const y = outer.y + sum("top", "marginTop", "paddingTop") + shift.f;
  const isOnIt = x + width / 2 > outer.left && x + width / 2 < outer.right && y + height / 2 > outer.top && y + height / 2 < outer.bottom;
  return isOnIt && shift.a && shift.d ? { x, y, width, height } : null;
}

// Returns the run of "::before" or "::after", with the spaces at its ends, or null.
export function generatedRun(element, side) {
  const style = getComputedStyle(element, side);
  const content = contentText(style).replace(PRIVATE_USE, "");
  if (!content.trim() || parseFloat(style.fontSize) < 4 || isIcon(element, content, style)) return null;
  if (!isDrawn(element) || !isLegible(element, style)) return null;
  const text = asDisplayed(content.replace(/\s+/g, " "), style);
  const size = [measurer(element, style)(text), parseFloat(style.fontSize) * 1.15];
  const isPlaced = /absolute|fixed/.test(style.position);
  const box = isPlaced ? placedBox(element, style, ...size) : boxInFlow(element, side === "::before", ...size);
  if (!box || !isMiddleVisible(element, new DOMRect(box.x, box.y, box.width, box.height))) return null;
  return { text, ...box, ...textStyleOf(element, style) };
}
