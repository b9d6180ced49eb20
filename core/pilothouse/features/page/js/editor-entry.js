// Reads and edits an editor: a contenteditable, an element with an EditContext, or a helper field.
// Copying and pasting are events with data of their own, so the real clipboard is never touched.

import { ELEMENT_NODE, TEXT_NODE, childrenOf, matches } from "../../../browser/js/lib/dom.js";
import { labelsOf } from "../../../browser/js/lib/fields.js";
import { isHelper, viewOf } from "../../../browser/js/lib/helper-fields.js";
import { isSurelyEnabled } from "./surely-enabled.js";

// The page cannot see what our isolated world keeps on an element.
const LAST_KEY = Symbol.for("pilothouse.lastKey");
const SAVED = Symbol.for("pilothouse.saved");
const FORMATTING = "li, h1, h2, h3, h4, h5, h6, blockquote, pre, code, hr, strong, b, em, i, s, del, a, span[style]";

// A placeholder, a handle or another user's caret: it cannot be edited, and is no part of the text.
const isDecoration = (element, style) =>
  !element.isContentEditable &&
  (element.ariaHidden === "true" || style.pointerEvents === "none" || style.position === "absolute" || element.localName === "button");

// Returns the text of an element as it is drawn, with a line for each block.
function drawnText(top) {
  let text = "";
  const endLine = () => (text += text && !text.endsWith("\n") ? "\n" : "");
  const visit = (element, own) => {
    for (const node of childrenOf(element)) {
      if (node.nodeType === TEXT_NODE && own.visibility === "visible") {
        const collapses = own.whiteSpaceCollapse === "collapse";
        text += collapses ? node.data.replace(/[ \t\n]+/g, " ").replace(/^ /, /[^ \n]/.test(text.slice(-1)) ? " " : "") : node.data;
      }
      if (node.nodeType !== ELEMENT_NODE || matches(node, "textarea, input")) continue;
      const style = getComputedStyle(node);
      if (style.display === "none" || (top.isContentEditable ? isDecoration(node, style) : matches(node, "label, legend, button"))) continue;
      if (node.localName === "br") text += "\n";
      if (node.localName === "img" && /^(\P{L}+|:\S+:)$/u.test(node.alt)) text += node.alt; // an emoji
      const isBlock = !/^(inline|contents)/.test(style.display);
      if (isBlock) endLine();
      visit(node, style);
      if (isBlock) endLine();
    }
  };
  visit(top, getComputedStyle(top));
  return text.replace(/\n$/, "");
}

// Returns what an editor shows, in the shape of `editors.EditorState`.
export function read(editor) {
  const helper = isHelper(editor);
  const view = helper ? viewOf(editor) : editor;
  const names = [editor.ariaLabel, ...labelsOf(editor).map((label) => label?.textContent)];
  const text = helper || !matches(editor, "input, textarea") ? drawnText(view) : editor.value;
  return {
    text,
    is_helper: helper,
    is_terminal: helper && names.some((name) => /^\s*terminal\b/i.test(name)),
    is_code: helper || /monospace/.test(getComputedStyle(editor).fontFamily),
    is_whole: !editor.parentElement?.isContentEditable,
    is_read_only: !!editor.readOnly || editor.ariaReadOnly === "true" || !isSurelyEnabled(editor),
    is_picture: helper && !/\p{L}/u.test(text) && !!view.querySelector("canvas"),
    has_formatting: !!editor.querySelector(FORMATTING),
    took_key: !!editor[LAST_KEY]?.defaultPrevented,
  };
}

// Starts to note whether the editor takes keys for itself, and reads it.
export function begin(editor) {
  if (!(LAST_KEY in editor)) {
    for (const type of ["keydown", "keypress"]) {
      editor.getRootNode().addEventListener(type, (event) => editor.contains(event.target) && (editor[LAST_KEY] = event), true);
    }
  }
  editor[LAST_KEY] = null;
  return read(editor);
}

// Returns whether a listener took the event. A terminal only stops it, and a rich editor may do
// that and still leave the work to the browser.
function offer(editor, type, clipboardData) {
  const event = new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true });
  let arrived = false;
  const arrive = () => (arrived = true);
  addEventListener(type, arrive);
  editor.dispatchEvent(event);
  removeEventListener(type, arrive);
  return event.defaultPrevented || (type === "paste" && !arrived && isHelper(editor));
}

export function paste(editor, text) {
  const data = new DataTransfer();
  data.setData("text/plain", text);
  return offer(editor, "paste", data);
}

// Call it after Control+A. It selects what that key has not, and returns the whole text if the
// editor hands it over: many draw only the lines in sight. With `save`, `putBack` can restore it.
export function copyAll(editor, save) {
  const selection = editor.getRootNode().getSelection?.() ?? getSelection();
  const isPart = editor.parentElement?.isContentEditable;
  const isMissed = () => !selection.rangeCount || (selection.isCollapsed && drawnText(editor).trim());
  if (editor.isContentEditable && (isPart || isMissed())) selection.selectAllChildren(editor);
  const [data, tookKey] = [new DataTransfer(), !!editor[LAST_KEY]?.defaultPrevented];
  const answered = offer(editor, "copy", data) && data.types.includes("text/plain");
  // An editor may leave copying to the browser, by putting its selection into its helper.
  const mirrored = tookKey && editor.value && editor.selectionEnd - editor.selectionStart === editor.value.length;
  if (!answered && mirrored) data.setData("text/plain", editor.value);
  if (!answered && !tookKey) editor.editContext?.updateSelection(0, editor.editContext.text.length);
  if (save) editor[SAVED] = { data, markup: editor.innerHTML };
  return { text: answered || mirrored ? data.getData("text/plain") : null, has_model: answered || tookKey };
}

// Call it after Control+A. Markup goes in as an edit, which the page hears of.
export function putBack(editor) {
  const saved = editor[SAVED];
  if (saved?.data.types.length) offer(editor, "paste", saved.data);
  else if (saved && editor.isContentEditable) document.execCommand(saved.markup ? "insertHTML" : "delete", false, saved.markup);
}

export const hasSavedMarkup = (editor) => editor[SAVED]?.markup === editor.innerHTML;

// Moves the caret after the text, where an editor leaves that to the browser.
export function caretToEnd(editor) {
  if (editor[LAST_KEY]?.defaultPrevented || isHelper(editor)) return;
  const end = editor.editContext?.text.length;
  if (editor.editContext) editor.editContext.updateSelection(end, end);
  if (editor.isContentEditable && (editor.parentElement?.isContentEditable || !getSelection().rangeCount)) {
    getSelection().collapse(editor, editor.childNodes.length);
  }
}
