// Tells how each element is drawn, and caches that for the length of one reading. Its lookups are
// bound once, since each runs for every element.

import { CLOSED_ROOT, startsDrawnLine } from "../../js/lib/dom.js";
import { withoutTags } from "../../js/lib/seen-text.js";
import { elementsWithContent } from "./generated.js";

export const wordSet = (text) => new Set(text.split(" "));
const UNTIDY = /[^ -~]| {2}/;
export function tidy(text) {
  const trimmed = text.trim();
  return UNTIDY.test(trimmed) ? withoutTags(trimmed).replace(/[\u200b\u00ad]/g, "").replace(/\s+/g, " ").trim() : trimmed;
}
const MANY_ELEMENTS = 1500;
export const NEVER_DRAWN = wordSet("script style noscript template");

// A form's fields can take the names of these, so they are not looked up on the element.
const getter = (kind, name) => Function.call.bind(Object.getOwnPropertyDescriptor(kind.prototype, name).get);
const method = (kind, name) => Function.call.bind(kind.prototype[name]);
export const [firstChildOf, nextSiblingOf, childNodesOf, parentNodeOf] = ["firstChild", "nextSibling", "childNodes", "parentNode"].map((name) => getter(Node, name));
export const [tagOf, slotOf] = ["localName", "assignedSlot"].map((name) => getter(Element, name));
const openRootOf = getter(Element, "shadowRoot");
export const shadowOf = (element) => openRootOf(element) ?? element[CLOSED_ROOT];
export const [attribute, attributesOf, matches] = ["getAttribute", "getAttributeNames", "matches"].map((name) => method(Element, name));
export const [boxOf, hasBox] = [method(Element, "getBoundingClientRect"), method(Element, "checkVisibility")];
export const rootOf = method(Node, "getRootNode");
export const token = (element, name) => attribute(element, name)?.trim().toLowerCase();

// The cache lasts for one reading, during which the page cannot change.
export const factsCache = new Map();

export function factsOf(element) {
  let facts = factsCache.get(element);
  if (!facts) {
    const style = getComputedStyle(element);
    // Those that nearly every element gets are listed, since objects of one shape are read faster.
    facts = {
      tag: tagOf(element), style, display: style.display, role: undefined, drawn: undefined, ariaHidden: undefined,
      children: undefined, transform: undefined, mayHaveContent: undefined, listener: undefined, order: 0, node: undefined,
    };
    factsCache.set(element, facts);
  }
  return facts;
}

export function parentOf(node) {
  const parent = parentNodeOf(node);
  return parent instanceof Element ? parent : parent instanceof ShadowRoot ? parent.host : null;
}

export function nearest(element, fits) {
  while (element && !fits(element)) element = parentOf(element);
  return element;
}

export function childrenOf(element) {
  const facts = factsOf(element);
  return (facts.children ??= listChildren(element, facts.tag));
}

// Lists the children in drawing order, through slots and shadow roots, and then `aria-owns`.
function listChildren(element, tag) {
  const children = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (!children.length) {
    const hidesText = (tag === "details" && !element.open) || (tag === "option" && token(element, "label"));
    for (let child = firstChildOf(shadowOf(element) ?? element); child; child = nextSiblingOf(child)) {
      if (child instanceof Element || (child instanceof Text && !hidesText)) children.push(child);
    }
  }
  return attribute(element, "aria-owns") ? [...children, ...referencedBy(element, "aria-owns")] : children;
}

export function referencedBy(element, name) {
  const ids = attribute(element, name);
  return ids ? [...new Set(ids.split(/\s+/))].flatMap((id) => rootOf(element).getElementById(id) ?? []) : [];
}

// Tells whether an element is displayed, if only at no size.
export function isDrawn(element) {
  const facts = factsOf(element);
  if (facts.drawn !== undefined) return facts.drawn;
  if (facts.display === "none" || NEVER_DRAWN.has(facts.tag)) return (facts.drawn = false);
  const boxless = facts.display === "contents";
  // A closed drop-down draws none of its options, but offers them.
  const host = facts.tag === "option" ? element.closest("select") : null;
  if (host) return (facts.drawn = isDrawn(host) && factsOf(parentOf(element)).display !== "none");
  facts.drawn = false; // aria-owns can lead in a circle
  if (boxless) return (facts.drawn = childrenOf(element).some((each) => (each instanceof Text ? textShows(each) : isDrawn(each))));
  return (facts.drawn = hasBox(element) && facts.style.visibility === "visible");
}

export function takesRoom(element) {
  if (factsOf(element).display !== "contents") return isDrawn(element) && hasArea(boxOf(element));
  return [...childNodesOf(element)].some((each) => (each instanceof Text ? textShows(each) : each instanceof Element && takesRoom(each)));
}

const hasArea = (box) => box.width > 0 && box.height > 0;

let range;
function textShows(text) {
  (range ??= new Range()).selectNode(text);
  const shows = hasArea(range.getBoundingClientRect()) && factsOf(parentOf(text)).style.visibility === "visible";
  range.selectNodeContents(document.documentElement); // or it would keep the text from being freed
  return shows;
}

export function isAriaHidden(element) {
  const facts = factsOf(element);
  const parent = facts.ariaHidden === undefined && (slotOf(element) ?? parentOf(element));
  return (facts.ariaHidden ??= token(element, "aria-hidden") === "true" || Boolean(parent && isAriaHidden(parent)));
}

export function isBlock(element) {
  const { display, tag } = factsOf(element);
  return display !== "inline" || tag === "br" || (tag === "tspan" && startsDrawnLine(element));
}

// Returns a text node's text in the letter case in which an element draws it.
export function drawnText(text, element) {
  const facts = factsOf(element);
  const { data } = text;
  if (!data.trim()) return data;
  const transform = (facts.transform ??= facts.style.textTransform);
  if (transform === "uppercase") return data.toUpperCase();
  if (transform === "lowercase") return data.toLowerCase();
  return transform === "capitalize" ? data.replace(/(?<![\p{L}\p{N}'’_])\p{Ll}/gu, (letter) => letter.toUpperCase()) : data;
}

// Returns the text of ::before or ::after. What follows a slash is the text meant to be read out.
export function generatedText(element, side) {
  const facts = factsOf(element);
  if (!(facts.mayHaveContent ??= !facts.tag.startsWith("opt") && mayHaveContent(element))) return "";
  return (facts[side] ??= contentText(getComputedStyle(element, side), facts));
}

function mayHaveContent(element) {
  if (factsCache.size < MANY_ELEMENTS) return true;
  const page = factsOf(document.documentElement);
  if (page.withContent === undefined) page.withContent = elementsWithContent();
  if (!page.withContent || page.withContent.has(element)) return true;
  // A shadow root's sheets also style its host and what is slotted into it.
  return rootOf(element) !== document || Boolean(shadowOf(element) ?? shadowOf(parentOf(element) ?? element));
}

function contentText(style, facts) {
  const { content } = style;
  if (content === "none" || style.display === "none" || style.visibility === "hidden") return "";
  if (/ \/ .*counters?\(/.test(content)) facts.hasCounter = true; // whose value no script can read
  const parts = content.match(/(?:url\()?"(?:[^"\\]|\\.)*"\)?|[^\s"]+/g) ?? [];
  const spoken = parts.slice(parts.indexOf("/") + 1);
  if (!spoken.length || !spoken.every((part) => part.startsWith('"') && part.endsWith('"'))) return "";
  const unescape = (_, code, letter) => letter ?? String.fromCodePoint(parseInt(code, 16));
  const text = spoken.map((part) => part.slice(1, -1).replace(/\\(?:([0-9a-f]{1,2}) |(.))/g, unescape)).join("");
  return style.display === "inline" ? text : ` ${text} `;
}
