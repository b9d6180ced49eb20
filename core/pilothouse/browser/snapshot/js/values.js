// Reads the values that no `value` property gives: those of editors, sliders and progress bars.

import { isHelper } from "../../js/lib/helper-fields.js";
import { isTextSeen, withoutTags } from "../../js/lib/seen-text.js";
import { attribute, boxOf, childrenOf, factsOf, isDrawn, matches, parentOf, token } from "./element-style.js";
import { aria } from "./internals.js";

const FARTHEST_SURFACE = 3; // ancestors
const MOST_BLANK_LINES = 20;
const CONTROL = "a[href], button, input, select, textarea, label, [role=button], [role=listbox]";

// Returns "" for a progress bar that does not say how far it is.
export function rangeValue(element, role) {
  const { tag } = factsOf(element);
  const native = tag === "input" || tag === "meter" || (tag === "progress" && element.position >= 0);
  const now = native ? element.value : aria(element, "aria-valuenow");
  const text = aria(element, "aria-valuetext");
  if (text?.trim() || now === null || (role !== "progressbar" && role !== "meter")) return text?.trim() || `${now ?? ""}`;
  const most = Number(native ? element.max : (aria(element, "aria-valuemax") ?? 100));
  return most === 100 && role === "progressbar" ? `${now}%` : `${now} of ${most}`;
}

export function isEditor(element) {
  return (attribute(element, "contenteditable") !== null && element.isContentEditable) || element.editContext instanceof EditContext;
}

// A code editor or a terminal takes keys in a field that nobody sees, and draws the text elsewhere.
// Returns the element in which it does, or null for any other field.
export function surfaceOf(field) {
  if ((factsOf(field).tag !== "textarea" && !field.editContext) || !isHelper(field)) return null;
  let [surface, placed] = [field, false];
  for (let step = 0; step < FARTHEST_SURFACE; step++) {
    placed ||= /absolute|fixed/.test(factsOf(surface).style.position);
    surface = parentOf(surface);
    if (!surface || matches(surface, "body, form, main")) return null;
    const { width, height } = boxOf(surface);
    if (width < 20 || height < 10) continue;
    const isCode = () => linesOf(surface, true).some((line) => line.monospaced);
    return placed && (surface.querySelectorAll(CONTROL).length <= 1 || isCode()) ? surface : null;
  }
  return null;
}

export const editorText = (editor) => joined(linesOf(editor, false).map((line) => line.text));

// Such an editor places each line by itself, in any order, and draws nothing for a blank one.
export function surfaceText(surface) {
  const all = linesOf(surface, true).filter((line) => line.text.trim());
  const code = all.some((line) => line.monospaced) ? all.filter((line) => line.monospaced) : all;
  const placed = code.map(({ text, block }) => ({ text, box: boxOf(block) })).sort((a, b) => a.box.top - b.box.top);
  const texts = placed.map(({ text, box }, index) => {
    const gap = index ? Math.round((box.top - placed[index - 1].box.bottom) / box.height) : 0;
    return "\n".repeat(gap > 0 && gap <= MOST_BLANK_LINES ? gap : 0) + text;
  });
  return joined(texts);
}

const joined = (lines) => withoutTags(lines.join("\n")).replace(/[\u200b\u200c\u00ad\ufeff]/g, "").replace(/\u00a0/g, " ").replace(/[ \t]+$/gm, "").replace(/^\n+|\n+$/g, "");

// Lists the lines of text that a person sees in an element, each with the block that holds it.
function linesOf(top, isSurface) {
  const lines = [];
  let line = null;
  visit(top, top);
  return lines;

  function visit(element, block) {
    const { tag, display, style } = factsOf(element);
    if (display === "none" || (element !== top && (isSurface ? matches(element, CONTROL) : isPlaceholder(element)))) return;
    if (tag === "br") {
      if (!line) lines.push({ text: "", block });
      return (line = null);
    }
    const inline = /^(inline|contents|table-cell)/.test(display);
    if (!inline) line = null;
    if (line && display === "table-cell") line.text += "\t";
    for (const child of childrenOf(element)) {
      if (child instanceof Element) visit(child, inline ? block : element);
      else if (isDrawn(element) && isTextSeen(child)) add(child.data, style, inline ? block : element);
    }
    if (!inline) line = null;
  }

  function add(data, style, block) {
    const text = style.whiteSpaceCollapse === "collapse" ? data.replace(/[ \t\n\r]+/g, " ").replace(line ? /^$/ : /^ /, "") : data;
    const isLineNumber = isSurface && /^\d+$/.test(text) && /right|end/.test(style.textAlign);
    if (!text || isLineNumber) return;
    if (!line) lines.push((line = { text: "", block, monospaced: /mono|courier|consol|menlo/i.test(style.fontFamily) }));
    line.text += text;
  }
}

function isPlaceholder(element) {
  if (token(element, "contenteditable") !== "false") return false;
  return token(element, "aria-hidden") === "true" || factsOf(element).style.pointerEvents === "none";
}
