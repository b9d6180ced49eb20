// Lays out the text of form controls, which is in no text node.

import { focusedElement, parentOf } from "../../js/lib/dom.js";
import { dateText, isDateField } from "./date-fields.js";
import { contentBox, isDropDown, isPassword, styleOf } from "./elements.js";
import { inViewport, isDrawn, isMiddleVisible, isVisibleAt, rgba, textStyleOf } from "./visibility.js";

const BUTTON_LABELS = { submit: "Submit", reset: "Reset", button: "" };
const TEXTLESS_TYPES = new Set(["hidden", "image", "range"]);
const LONGEST_VALUE = 20000;
const PLACEHOLDER = { colour: 0x808080, italic: true };
let measuringContext;

export function measurer(element, style = styleOf(element)) {
  measuringContext ??= new OffscreenCanvas(1, 1).getContext("2d");
  const { fontStyle, fontWeight, fontSize, fontFamily, letterSpacing } = style;
  measuringContext.font = `${fontStyle} ${fontWeight} ${fontSize} ${fontFamily}`;
  measuringContext.letterSpacing = letterSpacing === "normal" ? "0px" : letterSpacing;
  return (text) => measuringContext.measureText(text).width;
}

function lineHeight(element) {
  return parseFloat(styleOf(element).fontSize) * 1.15;
}

function oneLine(element, text, align = "left") {
  const box = contentBox(element);
  const [width, height] = [measurer(element)(text), lineHeight(element)];
  const spare = Math.max(box.width - width, 0) * { left: 0, center: 0.5, right: 1 }[align];
  const [x, y] = [box.x + spare - element.scrollLeft, box.y + (box.height - height) / 2];
  return { text, x, y, width, height, ...textStyleOf(element) };
}

// Adds the caret and the selection to a run that shows the field's value from `start` to `end`.
function withCaret(run, field, start, end) {
  if (field !== focusedElement()) return run;
  const from = field.selectionStart ?? 0;
  const to = field.selectionEnd ?? from;
  const inRun = (at) => [...field.value.slice(start, Math.max(start, Math.min(at, end)))].length;
  const caret = field.selectionDirection === "backward" ? from : to;
  if (caret >= start && caret <= end) run.caret = inRun(caret);
  if (inRun(from) < inRun(to)) run.selected = [inRun(from), inRun(to)];
  return run;
}

function shownValue(field) {
  const value = field.value.slice(0, LONGEST_VALUE);
  return isPassword(field) ? "•".repeat([...value].length) : value;
}

function placeholderStyle(field) {
  const style = getComputedStyle(field, "::placeholder");
  const unseen = rgba(style.color).alpha < 0.05 || style.opacity === "0";
  return unseen ? { text: "" } : PLACEHOLDER;
}

// Keeps the part of a field's run that the page has scrolled into view.
function scrolledPart(run, input) {
  const [box, measure, letters] = [contentBox(input), measurer(input), [...run.text]];
  if (run.width <= box.width + 1 || styleOf(input).direction === "rtl") return run;
  const lettersWithin = (pixels) => {
    let [low, high] = [0, letters.length];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (measure(letters.slice(0, middle).join("")) <= pixels) low = middle;
      else high = middle - 1;
    }
    return low;
  };
  const [start, end] = [lettersWithin(input.scrollLeft), lettersWithin(input.scrollLeft + box.width + 3)];
  const text = (start ? "…" : "") + letters.slice(start, end).join("") + (end < letters.length ? "…" : "");
  return { ...run, text, x: box.x, width: box.width };
}

function inputRun(input, align) {
  const run = oneLine(input, shownValue(input) || input.placeholder, align);
  // Email and number fields do not tell where their caret is.
  if (input.value && input.selectionStart === null) return input === focusedElement() ? scrolledPart(run, input) : run;
  if (!input.value) Object.assign(run, placeholderStyle(input));
  return withCaret(run, input, 0, input.value.length);
}

// The browser does not tell where a textarea wraps, so this measures the words as it does.
function wrappedLines(text, width, measure) {
  const lines = [];
  let [start, end, used] = [0, 0, 0];
  const breakAt = (next) => {
    lines.push({ start, end });
    [start, end, used] = [next, next, 0];
  };
  for (const [word] of text.matchAll(/\n|[^\s-]+-?[^\S\n]*|[^\n]/gu)) {
    if (word === "\n") {
      breakAt(end + 1);
      continue;
    }
    if (used && used + measure(word.trimEnd()) > width) breakAt(end);
    for (const part of measure(word.trimEnd()) > width ? word : [word]) {
      if (used && used + measure(part.trimEnd()) > width) breakAt(end);
      used += measure(part);
      end += part.length;
    }
  }
  return [...lines, { start, end }];
}

function textareaLines(area) {
  const box = contentBox(area);
  const measure = measurer(area);
  const text = shownValue(area) || area.placeholder;
  const wrapped = wrappedLines(text, area.wrap === "off" ? Infinity : box.width, measure);
  const { fontBoundingBoxAscent, fontBoundingBoxDescent } = measuringContext.measureText("");
  const pitch = parseFloat(styleOf(area).lineHeight) || fontBoundingBoxAscent + fontBoundingBoxDescent;
  const height = lineHeight(area);
  const first = Math.round(area.scrollTop / pitch);
  const lines = [];
  const rows = Math.min(Math.max(Math.round(box.height / pitch), 1), 200);
  for (let row = 0; row < rows; row++) {
    const y = box.y + row * pitch + (pitch - height) / 2;
    if (!isVisibleAt(area, box.x + box.width / 2, y + height / 2)) continue;
    const { start, end } = wrapped[first + row] ?? { start: -1, end: -1 };
    const shown = text.slice(start, end);
    const run = { text: shown, x: box.x, y, width: measure(shown), height, ...textStyleOf(area) };
    if (!area.value) Object.assign(run, placeholderStyle(area));
    withCaret(run, area, start, end);
    // A caret at a soft break is on the next line.
    if (wrapped[first + row + 1]?.start === end && area.selectionEnd === end) delete run.caret;
    if (row === 0 && start > 0 && text.slice(0, start).trim()) markCutBefore(run);
    if (row === rows - 1 && end >= 0 && text.slice(end).trim()) run.text += "…";
    lines.push([run]);
  }
  return lines;
}

function markCutBefore(run) {
  run.text = `…${run.text}`;
  if ("caret" in run) run.caret++;
  if (run.selected) run.selected = run.selected.map((at) => at + 1);
}

function listLines(select) {
  return [...select.options].flatMap((option) => {
    const box = option.getBoundingClientRect();
    if (!inViewport(box) || !isMiddleVisible(option, box)) return [];
    const run = { ...oneLine(option, option.label), ...textStyleOf(select) };
    return [[option.selected ? { ...run, selected: [0, [...run.text].length] } : run]];
  });
}

function toggleText(element) {
  const checked = element.checked ?? element.ariaChecked === "true";
  if (element.type === "radio" || element.role === "radio") return checked ? "(•)" : "( )";
  return element.indeterminate ? "[-]" : checked ? "[x]" : "[ ]";
}

export function isToggle(element) {
  if (element.localName === "input") return ["checkbox", "radio"].includes(element.type);
  return ["checkbox", "radio", "switch"].includes(element.role) && !element.textContent.trim();
}

// Returns one block for a select that the page has built itself, from the blocks inside it, or null.
export function comboboxBlock(element, blocks) {
  const box = element.getBoundingClientRect();
  if (blocks.some(({ kind }) => kind && kind !== "icon") || element.isContentEditable || box.width < 20 || box.height > 64) return null;
  if (!inViewport(box) || !isDrawn(element) || !isMiddleVisible(element, box)) return null;
  const lines = blocks.filter(({ kind }) => !kind).flatMap((block) => block.lines).sort(([a], [b]) => a.x - b.x);
  if (lines.some(([run]) => Math.abs(run.y - lines[0][0].y) > run.height * 0.6) || (blocks.length && !lines.length && box.width < 60)) return null;
  for (const line of lines.slice(0, -1)) line.at(-1).text += " ";
  const runs = lines.length ? lines.flat() : [oneLine(element, "")];
  return { kind: "select", lines: [runs], focused: element === focusedElement(), left: box.left, right: box.right };
}

export function controlBlock(control) {
  const box = control.getBoundingClientRect();
  if (!inViewport(box) || box.width < 4 || TEXTLESS_TYPES.has(control.type)) return null;
  // Styled checkboxes and selects are often a clear native control over a picture of one.
  const native = isToggle(control) || isDropDown(control);
  const drawn = native ? isDrawn(parentOf(control)) || isDrawn(control) : isDrawn(control);
  if (!drawn || !isMiddleVisible(control, box)) return null;
  const block = (kind, lines, align = "left") => {
    const focused = control === focusedElement();
    return lines.length ? { kind, lines, align, focused, left: box.left, right: box.right } : null;
  };
  if (isToggle(control)) {
    const { x, y, width, height } = box;
    const { colour } = textStyleOf(parentOf(control));
    const { dim } = textStyleOf(control);
    return block("toggle", [[{ text: toggleText(control), x, y, width, height, colour, dim }]]);
  }
  if (isDropDown(control)) {
    return block("select", [[oneLine(control, control.selectedOptions[0]?.label ?? "")]]);
  }
  if (control.localName === "select") return block("textarea", listLines(control));
  if (control.localName === "textarea") return block("textarea", textareaLines(control));
  if (control.type in BUTTON_LABELS) {
    const label = control.value || BUTTON_LABELS[control.type];
    return block("text", [[oneLine(control, label, "center")]], "center");
  }
  if (control.type === "file") {
    const names = [...control.files].map((file) => file.name).join(", ");
    return block("input", [[oneLine(control, names || "No file chosen")]]);
  }
  if (control.type === "color") {
    const { x, y, width, height } = box;
    const half = { x, y, width: width / 2, height };
    const swatch = { ...half, text: "██ ", colour: rgba(control.value).rgb };
    return block("text", [[swatch, { ...half, x: x + width / 2, text: control.value }]]);
  }
  if (isDateField(control) && !isPassword(control)) {
    const run = oneLine(control, dateText(control));
    return block("input", [[control.value ? run : { ...run, ...PLACEHOLDER }]]);
  }
  const align = styleOf(control).textAlign === "center" ? "center" : "left";
  return block("input", [[inputRun(control, align)]], align);
}
