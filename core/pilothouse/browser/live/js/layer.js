// Walks one frame and gathers its visible text into blocks, as `protocol.live_view.TextLayer` has
// them.

import { ELEMENT_NODE, TEXT_NODE, childrenOf, contains, focusedElement, matches, parentOf } from "../../js/lib/dom.js";
import { comboboxBlock, controlBlock, isToggle } from "./controls.js";
import { selfAndAncestors, styleOf, toJson } from "./elements.js";
import { generatedRun } from "./generated-runs.js";
import { mayBeNamed, namedRun, outranksItsIcon } from "./icons.js";
import { openMenu } from "./menu.js";
import { findPasswords } from "./passwords.js";
import { visiblePictures } from "./pictures.js";
import { edgeBlocks, isPopup } from "./popups.js";
import { findSubject } from "./subject.js";
import { clipperBelow, markerOf, range, runsOf, sameLine, setDigitsApart } from "./text-runs.js";
import { findPassiveCovers, inViewport, PICTURES, rgba, SKIPPED_OFFSCREEN } from "./visibility.js";

const MAX_BLOCKS = 3000;
const CONTROLS = new Set(["input", "textarea", "select"]);
const SKIPPED = new Set(["head", "script", "style", "noscript", "template", "iframe"]);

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
  if (textAlign.includes("center") || (centred && !/right|end/.test(textAlign))) align = "center";
  return { lines, left, right, align, focused };
}

function namedBlock(element, { kind, run }, focused) {
  const { left, right } = kind === "icon" ? roomAround(element) : element.getBoundingClientRect();
  return { kind, lines: [[run]], left: Math.min(left, run.x), right: Math.max(right, run.x + run.width), focused };
}

export function readLayer() {
  findPassiveCovers();
  const layer = { passages: [], menu: openMenu(), subject: findSubject() };
  const focus = focusedElement();
  const showsFocus = focus && matches(focus, "a, button, summary, [role=button], [role=link], [role=tab]");
  const pictures = [];
  let open = null;
  let spaced = false;
  let marker = "";
  let texts = 0; // how many runs and controls have been found
  let latest = null; // the last run, with its element, until text after it is found to be hidden

  function close() {
    if (open) layer.passages.push(finishBlock(open));
    open = null;
  }

  function add(run, element) {
    if (!run.text.trim()) return;
    texts++;
    const block = closest(element, isBlock);
    const before = open?.lines.at(-1).at(-1);
    // The parts of a price may be boxes side by side.
    const touches = before && Math.abs(run.x - before.x - before.width) < 1 && sameLine(before, run);
    const last = open?.block === block || (touches && parentOf(open.block) === parentOf(block)) ? before : null;
    latest = { run, element };
    const gap = last ? run.x - last.x - last.width : 0;
    const wraps = styleOf(block).whiteSpaceCollapse === "collapse";
    if (last && sameLine(last, run) && gap < run.height * 2) {
      const space = spaced || gap > 2 ? " " : "";
      if (!space) setDigitsApart(open.lines.at(-1), run);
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
    const box = range.getBoundingClientRect();
    if (!inViewport(box)) {
      marker = "";
      if (latest && box.height) markCutBelow(node);
      return;
    }
    const element = closest(parentOf(node), hasBox);
    const runs = runsOf(node, element);
    for (const run of runs) add(run, element);
    const end = runs.at(-1);
    if (latest && (!end || end.y + end.height < box.bottom - 2)) markCutBelow(node);
    spaced = /\s$/.test(node.data);
  }

  // Puts `…` after the last text of a box that cuts off `node`. In a box that scrolls, only a
  // paragraph that is cut in two gets one.
  function markCutBelow(node) {
    const { run, element } = latest;
    const clipper = clipperBelow(node, closest(parentOf(node), hasBox));
    if (!clipper || !contains(clipper, element)) {
      if (!inViewport(range.getBoundingClientRect())) latest = null;
      return;
    }
    const isCut = /hidden|clip/.test(styleOf(clipper).overflowY) || closest(element, isBlock) === closest(parentOf(node), isBlock);
    if (isCut && !run.text.endsWith("…")) run.text += "…";
    latest = null;
  }

  function visitGenerated(element, side) {
    const run = generatedRun(element, side);
    if (!run) return;
    const { text } = run;
    spaced ||= text.startsWith(" ");
    add(Object.assign(run, { text: text.trim() }), element);
    spaced = text.endsWith(" ");
  }

  function visit(element) {
    const name = element.localName;
    if (SKIPPED.has(name) || layer.passages.length >= MAX_BLOCKS) return;
    if (name === "br") return close();
    if (styleOf(element).display === "none") return;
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
    const { role } = element;
    const isList = role === "menu" || role === "listbox";
    if (isList || role === "combobox") close();
    const [textsBefore, blocksBefore] = [texts, layer.passages.length];
    const mayGenerate = !PICTURES.has(name) && !element.ownerSVGElement && inViewport(element.getBoundingClientRect());
    if (mayGenerate) visitGenerated(element, "::before");
    for (const child of childrenOf(element)) {
      if (child.nodeType === TEXT_NODE) visitText(child);
      else if (child.nodeType === ELEMENT_NODE) visit(child);
    }
    if (mayGenerate) visitGenerated(element, "::after");
    if (listed) marker = "";
    if (isList || role === "combobox") close();
    if (isList && texts > textsBefore && isPopup(element)) layer.passages.push(...edgeBlocks(element, layer.passages.slice(blocksBefore)));
    const select = role === "combobox" && comboboxBlock(element, layer.passages.slice(blocksBefore));
    if (select) {
      layer.passages.splice(blocksBefore, Infinity, select);
      texts++;
    }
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
