// Reads what a person can see of an element or a document, as it is drawn: through shadow roots and
// slots, in the capitals and with the line breaks that CSS gives it.
//
// The result is a list of parts. A part is a text, a number of line breaks, or { tag, parts, ... }
// for what has a meaning of its own, named as in HTML. content.py takes it from there.

import { attribute, childrenOf, startsDrawnLine } from "../../js/lib/dom.js";
import { markOf } from "../../js/lib/private.js";
import { forgetSeen, isBoxSeen, isGeneratedSeen, isTextSeen, plainPaperOf, rectsOfText, setPaper, withoutTags } from "../../js/lib/seen-text.js";
import { spannedColumnsBefore } from "../../js/lib/table-spans.js";
import { gatherRows } from "./table-rows.js";

const DEEPEST = 40;
const LONGEST_NAME = 100;
const NEVER_DRAWN = /^(head|script|style|noscript|template|datalist|desc|title|metadata)$/;
const KEPT_TAGS = /^(a|article|aside|b|blockquote|caption|code|d[dlt]|del|em|footer|h[1-6]|header|hr|i|kbd|li|main|nav|[ou]l|pre|s|samp|strong|su[bp]|t[dhr]|table)$/;
const TAG_OF_ROLE = new Map(Object.entries({
  table: "table", grid: "table", treegrid: "table", row: "tr", cell: "td", gridcell: "td", columnheader: "th",
  rowheader: "th", list: "ul", listitem: "li", main: "main", navigation: "nav", banner: "header", contentinfo: "footer",
}));
const CONTROL_TAGS = /^(a|button|label|summary)$/;
const CONTROL_ROLES = /^(button|link|checkbox|radio|switch|tab|option|menuitem\w*|treeitem)$/;
const WORD = /[\p{L}\p{N}]/u;
const SIGNS = /^[\p{Sc}%‰+\-−–±()°"\s]+$/u;

// A form's fields can take the names of its members, so those are looked up on the prototype.
const tagOf = (element) => Reflect.get(Element.prototype, "localName", element);
const contentOf = (element) => (element instanceof HTMLFormElement ? Reflect.get(Element.prototype, "childNodes", element) : childrenOf(element));
const numberIn = (element, name) => parseInt(attribute(element, name)) || undefined;
const sizeOf = (text) => [...text.replace(/\s+/g, " ").trim()].length;

function transformed(text, { textTransform, webkitTextSecurity }, element, midWord) {
  if (webkitTextSecurity !== "none") return text.replace(/\S/gu, "•");
  if (textTransform === "none") return text;
  const language = /^[a-z]{2,3}\b/i.exec(Element.prototype.closest.call(element, "[lang]")?.lang)?.[0] ?? "en";
  if (textTransform === "uppercase") return text.toLocaleUpperCase(language);
  if (textTransform === "lowercase") return text.toLocaleLowerCase(language);
  if (textTransform !== "capitalize") return text;
  return text.replace(/(?<![\p{L}\p{N}\p{M}'’_])\p{L}/gu, (letter, at) => (midWord && !at ? letter : letter.toLocaleUpperCase(language)));
}

// Says whether the text next to one side of an element is a number, to which a sign there belongs.
function isBesideNumber(element, side) {
  const [own, around] = [element, element.parentNode].map((each) => Reflect.get(Element.prototype, "textContent", each)?.trim());
  return own ? /\d/.test(side === "::before" ? own.slice(0, 2) : own.slice(-2)) : /\d/.test(around) && !WORD.test(around.replace(/\d/g, ""));
}

// Returns the words, or a number's signs, that a style sheet draws before or after an element.
// Icons and tooltips are neither.
function generatedText(element, side) {
  const style = getComputedStyle(element, side);
  const drawn = /^(?:"(?:[^"\\]|\\.)*" ?)+/.exec(style.content)?.[0];
  const isText = drawn && (WORD.test(drawn) || (SIGNS.test(drawn) && isBesideNumber(element, side)));
  if (!isText || /absolute|fixed/.test(style.position) || !isGeneratedSeen(element, style)) return null;
  const unescape = (_, code, letter) => letter ?? String.fromCodePoint(parseInt(code, 16));
  const strings = drawn.match(/"(?:[^"\\]|\\.)*"/g).map((each) => each.slice(1, -1).replace(/\\(?:([0-9a-f]{1,6}) ?|(.))/g, unescape));
  return { text: strings.join(""), style };
}

function fieldValue(field) {
  if (field.localName === "select") return [...field.selectedOptions].map((option) => option.label).join(", ");
  return /^(checkbox|radio)$/.test(field.type) ? (field.checked ? "[x]" : "[ ]") : field.type === "file" ? [...field.files].map((file) => file.name).join(", ") : field.value;
}

function editorAround(element) {
  for (let each = element; each?.isContentEditable; each = each.parentElement) {
    if (attribute(each, "contenteditable") !== null && markOf(each)) return each;
  }
  return null;
}

// `asDrawn` is false for the letter case of the source. `names` keeps the unseen names of controls.
// `paper` is the colour behind a frame's document.
function read(top, { asDrawn, names, paper }) {
  const elements = []; // frames and fields, which the hub has more to ask about
  let [parts, depth, hidden] = [[], 0, 0];
  let [line, spaced] = ["", false]; // the line's last text, and whether a space is due after it
  let [lastText, atEdge] = [null, false]; // the last text node, and whether a box began or ended since
  const spans = new Map();
  let control = null; // the one that is being read

  function write(text, keepsSpaces = false) {
    const words = keepsSpaces ? text : text.replace(/[ \t\n\r\f]+/g, " ");
    const core = keepsSpaces ? words : words.replace(/^ | $/g, "");
    spaced ||= !keepsSpaces && words.startsWith(" ");
    if (!core) return;
    parts.push(spaced && /[^\n]$/.test(line) ? ` ${core}` : core);
    [line, spaced] = [core, !keepsSpaces && words.endsWith(" ")];
    if (core.trim()) lastText = null;
  }

  function breakLine(count) {
    if (typeof parts.at(-1) === "number") count = Math.max(count, parts.pop());
    parts.push(count);
    [line, spaced] = ["", false];
  }

  function writeStyled(source, element, style) {
    const clean = withoutTags(source);
    hidden += (source.length - clean.length) / 2;
    const cased = asDrawn ? style : { textTransform: "none", webkitTextSecurity: style.webkitTextSecurity };
    const text = transformed(clean, cased, element, !spaced && /[\p{L}\p{N}]$/u.test(line));
    const spaces = style.whiteSpaceCollapse;
    if (control) control.showsWords ||= WORD.test(text);
    if (spaces === "preserve-breaks") write(text.replace(/[ \t]*\n[ \t]*/g, "\n").replace(/[ \t]+/g, " "), true);
    else write(text, spaces !== "collapse");
  }

  function visitText(node, element, style) {
    if (!/\S/.test(node.data)) return write(node.data, style.whiteSpaceCollapse !== "collapse");
    if (isTextSeen(node)) {
      spaced ||= atEdge && !!line && (!lastText || standApart(lastText, node));
      const shift = !spaced && lastText && /\d/.test(line.at(-1)) && /\d/.test(node.data[0]) && shiftBetween(lastText, node);
      if (shift === "resized") nest({ tag: "sup" }, () => {}); // which only keeps the digits apart
      if (shift === "raised") nest({ tag: "sup" }, () => writeStyled(node.data, element, style));
      else writeStyled(node.data, element, style);
      return ([lastText, atEdge] = [node, false]);
    }
    hidden += sizeOf(node.data);
    spaced ||= /^\s|\s$/.test(node.data);
    if (control && style.visibility === "visible" && !element.closest("[aria-hidden=true]")) {
      control.unseen.push({ text: node.data, forReaders: style.position === "absolute" && style.opacity === "1" });
    }
  }

  // A control keeps the words that are set aside for screen readers. One that shows no words keeps
  // whatever names it.
  function writeName(element, { showsWords, unseen }) {
    const words = unseen.filter((each) => each.forReaders || !showsWords).map((each) => each.text);
    const name = withoutTags(words.join(" ").trim() || (showsWords ? "" : (attribute(element, "aria-label") ?? attribute(element, "title") ?? "")));
    if (!name || sizeOf(name) > LONGEST_NAME || !isBoxSeen(element.control ?? element)) return;
    hidden -= words.reduce((sum, each) => sum + sizeOf(each), 0);
    write(` ${name} `);
  }

  // An icon that stands by itself, as for "paid" in a cell, counts as an image with its name.
  function writeIcon(element) {
    const alt = withoutTags(attribute(element, "aria-label") ?? attribute(element, "title") ?? element.querySelector(":scope > title")?.textContent ?? "").trim();
    if (!alt || sizeOf(alt) > LONGEST_NAME || attribute(element, "aria-hidden") === "true" || !isBoxSeen(element)) return;
    parts.push({ tag: "img", alt: spaced ? ` ${alt}` : alt, parts: [] });
    [line, spaced] = [alt, true];
  }

  function countHidden(node) {
    if (node instanceof Text) hidden += sizeOf(node.data);
    else if (node instanceof Element && (node === top || !NEVER_DRAWN.test(tagOf(node)))) for (const child of contentOf(node)) countHidden(child);
  }

  // Puts what `fill` writes into a part of its own.
  function nest(part, fill) {
    const outer = parts;
    [parts, depth] = [[], depth + 1];
    fill();
    outer.push({ ...part, parts });
    [parts, depth] = [outer, depth - 1];
  }

  const asked = (tag, element) => ({ tag, element: elements.push(element) - 1 });
  const privatePart = (tag, element) => ({ ...asked(tag, element), mark: element.type === "password" || markOf(element) });

  // Reads an element that draws something other than its children. Says whether it is one.
  function visitReplaced(element, tag) {
    if (tag === "br") write("\n", true);
    else if (tag === "img" || (tag === "input" && element.type === "image")) {
      if (!element.alt || !isBoxSeen(element)) return true;
      parts.push({ tag: "img", alt: withoutTags(element.alt), src: element.currentSrc || element.src, parts: [] });
      line = element.alt;
    } else if (/^(i?frame|embed)$/.test(tag) || (tag === "object" && element.contentWindow)) {
      if (!isBoxSeen(element)) return true;
      breakLine(1);
      parts.push({ ...asked("iframe", element), paper: plainPaperOf(element), parts: [] });
      breakLine(1);
    } else if (tag === "input" || tag === "textarea" || (tag === "select" && element !== top && !element.multiple && element.size < 2)) {
      const value = isBoxSeen(element) && withoutTags(fieldValue(element));
      if (!value) return true;
      if (tag === "select" || /^(button|submit|reset)$/.test(element.type)) writeStyled(` ${value} `, element, getComputedStyle(element));
      else {
        const mark = getComputedStyle(element).webkitTextSecurity !== "none" ? { mark: true } : {};
        parts.push({ ...privatePart("input", element), ...mark, parts: [value] });
      }
    } else return false;
    return true;
  }

  function visitChildren(element, style) {
    const generated = (side) => {
      const found = generatedText(element, side);
      if (found) writeStyled(found.style.display === "inline" ? found.text : ` ${found.text} `, element, found.style);
    };
    generated("::before");
    // The items of a row are blocks to CSS, and stand side by side to a person.
    const inRow = style.display.endsWith("flex") && style.flexDirection.startsWith("row");
    for (const child of contentOf(element)) {
      if (child instanceof Text) visitText(child, element, style);
      else if (child instanceof Element) visit(child, inRow);
    }
    generated("::after");
  }

  function visit(element, inRow) {
    const tag = tagOf(element);
    if (NEVER_DRAWN.test(tag) && element !== top) return;
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === "none") return countHidden(element);
    if (visitReplaced(element, tag)) return;
    const role = attribute(element, "role")?.trim().split(" ")[0];
    const part = depth < DEEPEST ? partFor(element, tag, role, style) : null;
    if (part?.tag === "td" || part?.tag === "th") part.spanned = spannedColumnsBefore(element, spans);
    const inline = /^(inline|contents|ruby|math)/.test(display) && tag !== "text";
    if (startsDrawnLine(element)) breakLine(1);
    const separate = (margin) => {
      if (part?.tag === "td" || part?.tag === "th") [line, spaced] = ["", false];
      else if (inline) atEdge ||= display !== "inline" || style[margin] !== "0px";
      else if (display === "table-cell" || (inRow && !/^(p|h[1-6]|li|tr)$/.test(part?.tag ?? tag) && isOneLine(element, style))) atEdge = true;
      else breakLine(tag === "p" ? 2 : 1);
    };
    const isControl = names && !control && (CONTROL_TAGS.test(tag) || CONTROL_ROLES.test(role));
    const fill = () => {
      const written = parts.length;
      if (isControl) control = { showsWords: false, unseen: [] };
      if (attribute(element, "contenteditable") !== null && element.isContentEditable) nest(privatePart("editor", element), () => visitChildren(element, style));
      else visitChildren(element, style);
      if (role === "img" && !control && parts.slice(written).every((each) => typeof each === "number")) writeIcon(element);
      if (isControl) writeName(element, control);
      if (isControl) control = null;
    };
    separate("marginLeft");
    if (part) nest(part, fill);
    else fill();
    if (part?.tag === "table") gatherRows(parts);
    separate("marginRight");
  }

  setPaper(paper);
  const editor = editorAround(top);
  if (editor && editor !== top) nest(privatePart("editor", editor), () => visit(top, false));
  else visit(top, false);
  return { elements, json: JSON.stringify({ parts, hidden }) };
}

// Tells whether there is a gap between two texts, which no white space in the source accounts for.
function standApart(first, second) {
  if (/^[.,;:!?)]/.test(second.data)) return false;
  const [a, b] = [rectsOfText(first).at(-1), rectsOfText(second)[0]];
  return !a || !b || Math.max(b.left - a.right, a.left - b.right) >= 3 || b.top >= a.bottom - 1;
}

// Tells how a style sets a text off from the one before it, as with the cents of a price.
function shiftBetween(first, second) {
  const [a, b] = [rectsOfText(first).at(-1), rectsOfText(second)[0]];
  if (!a || !b || second.parentElement?.closest("sup, sub") || b.top >= a.bottom - 1) return "";
  if (b.height <= a.height && b.bottom < a.bottom - a.height / 5 && b.top + b.bottom < a.top + a.bottom) return "raised";
  return Math.min(a.height, b.height) < 0.85 * Math.max(a.height, b.height) ? "resized" : "";
}

const isOneLine = (element, style) => Element.prototype.getBoundingClientRect.call(element).height < parseFloat(style.fontSize) * 3;

// Returns the part that stands for an element, or null if it has no meaning beyond its text.
function partFor(element, ownTag, role, style) {
  if (role === "presentation" || role === "none") return null;
  let tag = TAG_OF_ROLE.get(role) ?? (KEPT_TAGS.test(ownTag) ? ownTag : null);
  if (role === "heading") tag = `h${Math.min(Math.max(numberIn(element, "aria-level") ?? 2, 1), 6)}`;
  if (!tag && style.display === "block" && style.whiteSpaceCollapse === "preserve" && style.fontFamily.includes("mono")) tag = "pre";
  if (tag === "a") return typeof element.href === "string" && element.href ? { tag, href: element.href } : null;
  if (tag === "ol") return { tag, start: attribute(element, "start") ?? undefined, reversed: element.reversed || undefined };
  if (tag === "li") return { tag, value: attribute(element, "value") ?? undefined };
  if (tag === "pre" || tag === "code") return { tag, class: attribute(element, "class") ?? undefined };
  if (tag === "table") return { tag, total: numberIn(element, "aria-rowcount") };
  if (tag === "tr") return { tag, index: numberIn(element, "aria-rowindex") };
  if (tag !== "td" && tag !== "th") return tag && { tag };
  return { tag, index: numberIn(element, "aria-colindex"), colspan: numberIn(element, "colspan") ?? numberIn(element, "aria-colspan") };
}

export default (element, options) => {
  const top = element ?? document.documentElement;
  try {
    return top ? read(top, options) : { json: '{"parts":[],"hidden":0}' };
  } finally {
    forgetSeen();
  }
};
