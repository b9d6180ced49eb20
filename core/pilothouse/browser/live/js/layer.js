// Walks one frame and gathers its visible text into blocks, as `protocol.live_view.TextLayer` has
// them.

import { ELEMENT_NODE, TEXT_NODE, childrenOf, focusedElement, matches, parentOf } from "../../js/lib/dom.js";
import { controlBlock, isToggle } from "./controls.js";
import { selfAndAncestors, styleOf, toJson } from "./elements.js";
import { mayBeNamed, namedRun, outranksItsIcon } from "./icons.js";
import { openMenu } from "./menu.js";
import { findPasswords } from "./passwords.js";
import { visiblePictures } from "./pictures.js";
import { findSubject } from "./subject.js";
import { markerOf, range, runsOf, sameLine, setDigitsApart } from "./text-runs.js";
import { inViewport, PICTURES, rgba } from "./visibility.js";

const MAX_BLOCKS = 3000;
const CONTROLS = new Set(["input", "textarea", "select"]);
const SKIPPED = new Set(["head", "script", "style", "noscript", "template", "iframe"]);
// Long pages are made of these, and they seldom hold anything that is drawn elsewhere.
const SKIPPED_OFFSCREEN = new Set(["tr", "li", "p", "pre"]);

function closest(element, accepts) {
  for (const up of selfAndAncestors(element)) if (accepts(up, styleOf(up))) return up;
  return document.documentElement;
}

const hasBox = (_, style) => style.display !== "contents";

function isPanel(element, style) {
  if (style.display === "contents") return false;
  const filled = rgba(style.backgroundColor).alpha > 0 || style.backgroundImage !== "none";
  const bordered = parseFloat(style.borderRightWidth) > 0 || style.display === "table-cell";
  return filled || bordered || style.overflowX !== "visible" || element.localName === "button";
}

function isBlock(_, style) {
  return !["inline", "contents", "ruby"].includes(style.display);
}

// Returns the edges that a single line may spread to: those of the card or cell around it, or of a
// box beside its own, even an empty one.
function roomAround(element) {
  const own = element.getBoundingClientRect();
  const room = { left: -Infinity, right: Infinity };
  for (const up of selfAndAncestors(element)) {
    const style = styleOf(up);
    if (isPanel(up, style) || up === document.documentElement) {
      const { left, right } = up.getBoundingClientRect();
      return { left: Math.max(room.left, left), right: Math.min(room.right, right) };
    }
    for (const sibling of [up.previousElementSibling, up.nextElementSibling]) {
      const box = sibling?.getBoundingClientRect?.();
      if (!box?.width || box.top > own.bottom - 1 || box.bottom < own.top) continue;
      if (box.left >= own.right - 1) room.right = Math.min(room.right, box.left);
      else if (box.right <= own.left + 1) room.left = Math.max(room.left, box.right);
    }
  }
  return own;
}

// Works out a block's edges and alignment. A paragraph keeps to its element.
function finishBlock({ block, lines, focused }) {
  const room = lines.length > 1 ? block.getBoundingClientRect() : roomAround(block);
  const start = Math.min(...lines.flat().map((run) => run.x));
  const end = Math.max(...lines.flat().map((run) => run.x + run.width));
  const [left, right] = [Math.min(room.left, start), Math.max(room.right, end)];
  const { textAlign, direction } = styleOf(block);
  const centred = lines.length === 1 && start - left > 4 && Math.abs(start - left - right + end) < 2;
  let align = /right|end/.test(textAlign) || direction === "rtl" ? "right" : "left";
  if (textAlign.includes("center") || centred) align = "center";
  return { lines, left, right, align, focused };
}

function namedBlock(element, { kind, run }, focused) {
  const { left, right } = kind === "icon" ? roomAround(element) : element.getBoundingClientRect();
  return { kind, lines: [[run]], left: Math.min(left, run.x), right: Math.max(right, run.x + run.width), focused };
}

export function readLayer() {
  const layer = { passages: [], menu: openMenu(), subject: findSubject() };
  const focus = focusedElement();
  const showsFocus = focus && matches(focus, "a, button, summary, [role=button], [role=link], [role=tab]");
  const pictures = [];
  let open = null;
  let spaced = false;
  let marker = "";
  let texts = 0; // how many runs and controls have been found

  function close() {
    if (open) layer.passages.push(finishBlock(open));
    open = null;
  }

  function add(run, element) {
    if (!run.text.trim()) return;
    texts++;
    const block = closest(element, isBlock);
    const last = open?.block === block ? open.lines.at(-1).at(-1) : null;
    const gap = last ? run.x - last.x - last.width : 0;
    const wraps = styleOf(block).whiteSpaceCollapse === "collapse";
    if (last && sameLine(last, run) && gap < run.height * 2) {
      const space = spaced || gap > 2 ? " " : "";
      if (!space) setDigitsApart(last, run);
      if (last.underline && !run.underline && !("caret" in run)) run.text = space + run.text;
      else last.text += space;
      open.lines.at(-1).push(run);
    } else if (last && wraps && run.y > last.y && run.y - last.y < run.height * 2.2 && gap < 0) {
      open.lines.push([run]);
    } else {
      close();
      open = { block, lines: [[run]], focused: false };
    }
    if (marker) {
      const width = (marker.length * run.height) / 2;
      Object.assign(run, { text: marker + run.text, x: run.x - width, width: run.width + width });
    }
    marker = "";
    const focused = showsFocus && focus.contains(element) && matches(focus, ":focus-visible");
    if (focused && open.lines.flat().length > 1) run.selected = [0, [...run.text].length];
    if (focused || "caret" in run) open.focused = true;
  }

  function visitText(node) {
    spaced ||= /^\s/.test(node.data);
    if (!/\S/.test(node.data)) return;
    range.selectNodeContents(node);
    if (!inViewport(range.getBoundingClientRect())) {
      marker = "";
      return;
    }
    const element = closest(parentOf(node), hasBox);
    for (const run of runsOf(node, element)) add(run, element);
    spaced = /\s$/.test(node.data);
  }

  function visit(element) {
    const name = element.localName;
    if (SKIPPED.has(name) || layer.passages.length >= MAX_BLOCKS) return;
    if (name === "br") return close();
    if ((CONTROLS.has(name) && element.type !== "image") || isToggle(element)) {
      close();
      const textBlock = controlBlock(element);
      if (!textBlock) return;
      layer.passages.push(textBlock);
      texts++;
      return;
    }
    if (PICTURES.has(name) || SKIPPED_OFFSCREEN.has(name)) {
      const box = element.getBoundingClientRect();
      if (box.height > 0 && !inViewport(box)) return;
      if (PICTURES.has(name)) pictures.push(element);
    }
    const listed = name === "li" || name === "summary";
    if (listed) marker = markerOf(element);
    const [textsBefore, blocksBefore] = [texts, layer.passages.length];
    for (const child of childrenOf(element)) {
      if (child.nodeType === TEXT_NODE) visitText(child);
      else if (child.nodeType === ELEMENT_NODE) visit(child);
    }
    if (listed) marker = "";
    if (texts === textsBefore && mayBeNamed(element)) addName(element, blocksBefore);
  }

  // An element is named if nothing in it is, or in place of its one icon.
  function addName(element, blocksBefore) {
    const inside = layer.passages.slice(blocksBefore).filter((block) => block.kind);
    const named = inside.length === 0 || (inside.length === 1 && outranksItsIcon(element)) ? namedRun(element) : null;
    if (!named) return;
    if (inside.length) layer.passages.pop();
    close();
    layer.passages.push(namedBlock(element, named, element === focus && matches(focus, ":focus-visible")));
  }

  if (document.documentElement) visit(document.documentElement);
  close();
  return toJson({ ...layer, pictures: visiblePictures(pictures), ...findPasswords() });
}
