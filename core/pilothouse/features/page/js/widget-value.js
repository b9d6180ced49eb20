// Returns the value that a widget shows, where a field's `value` does not tell it. Otherwise null.

import { NO_CHOICE } from "../../../browser/js/lib/choices.js";
import { findAll, matches, shadowOf, walk } from "../../../browser/js/lib/dom.js";
import { isHelper, viewOf } from "../../../browser/js/lib/helper-fields.js";
import { isPrivate } from "../../../browser/js/lib/private.js";
import { forgetSeen, isTextSeen, rectsOfText } from "../../../browser/js/lib/seen-text.js";
import { closestDrawn, isRendered } from "../../../browser/js/lib/usable.js";
import { chooserOf } from "./choosers.js";
import { read } from "./editor-entry.js";
import { drawnIn, frameOf, hasWords, isMarked, piecesOf, rowsOf } from "./list-parts.js";

const RANGE = "[aria-valuenow], [aria-valuetext]";
const PASSED_OVER = `${NO_CHOICE}, legend, [role=status]`;

// A slider's value is on its handle, and a range has two.
function rangeValue(target) {
  if (matches(target, "progress, meter, output")) return `${target.value}`;
  const inner = () => [target, shadowOf(target)].flatMap((top) => (top ? findAll(top, "[role=slider]") : []));
  const handles = matches(target, RANGE) ? [target] : target.textContent.length < 100 ? inner() : [];
  return handles.map((each) => each.ariaValueText ?? each.ariaValueNow).filter((value) => value).join(", ") || null;
}

function chosenValue({ kind, element, select }) {
  if (kind === "listbox") return rowsOf(element).filter((row) => isMarked(row.element)).map((row) => row.label).join(", ");
  const frame = frameOf(element);
  const field = drawnIn(frame).find((each) => each.localName === "input" && isRendered(each));
  if (field?.value) return isPrivate(field) ? null : field.value;
  if (select) return [...select.selectedOptions].filter((option) => option.value).map((option) => option.label).join(", ");
  const isChoice = ({ element, text }) => hasWords(text) && !drawnIn(frame).includes(closestDrawn(element, PASSED_OVER));
  return piecesOf(frame, isChoice).map(({ text }) => text).join(", ");
}

// Returns the lines that a code editor draws, from the top down and without their numbers.
function drawnCode(view) {
  const pieces = [];
  walk(view, (node) => {
    const [box] = node instanceof Text && node.parentElement?.localName !== "textarea" && isTextSeen(node) ? rectsOfText(node) : [];
    if (box) pieces.push({ text: node.data.replaceAll("\u00a0", " ").replaceAll("\u200b", ""), box });
  });
  forgetSeen();
  const isNumber = ({ text }) => /^\d+$/.test(text);
  const edge = pieces.reduce((least, each) => (isNumber(each) ? least : Math.min(least, each.box.left)), Infinity);
  const lines = [];
  for (const piece of pieces.sort((a, b) => a.box.top - b.box.top)) {
    if (!lines.length || piece.box.top >= lines.at(-1)[0].box.top + piece.box.height / 2) lines.push([]);
    lines.at(-1).push(piece);
  }
  const code = (line) => line.sort((a, b) => a.box.left - b.box.left).filter((each, at) => at || !isNumber(each) || each.box.right > edge);
  return lines.map((line) => code(line).map(({ text }) => text).join("")).join("\n");
}

export const isWidget = (element) => matches(element, `[role=combobox], [role=listbox], ${RANGE}`) || !!element.control;

export default (target) => {
  const element = target.control ?? target;
  if (element.localName !== "input" && isHelper(element)) return drawnCode(viewOf(element));
  if (element.isContentEditable || element.editContext) return read(element).text;
  if (matches(element, "select, textarea") || (element.localName === "input" && element.value)) return null;
  const chooser = chooserOf(element);
  return /^(combo|list)box$/.test(chooser?.kind) ? chosenValue(chooser) : element.localName === "input" ? null : rangeValue(element);
};
