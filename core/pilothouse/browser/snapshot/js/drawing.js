// How each element is drawn. The reader's files are joined into one function, so they share names.

const words = (text) => new Set(text.split(" "));
const tidy = (text) => text.replace(/[\u200b\u00ad]/g, "").replace(/\s+/g, " ").trim();
const NEVER_DRAWN = words("script style noscript template");

// A form's fields can take the names of these, so they are not looked up on the element.
const getter = (kind, name) => Function.call.bind(Object.getOwnPropertyDescriptor(kind.prototype, name).get);
const method = (kind, name) => Function.call.bind(kind.prototype[name]);
const [firstIn, nextTo, nodesIn, parentNodeOf] = ["firstChild", "nextSibling", "childNodes", "parentNode"].map((name) => getter(Node, name));
const [tagOf, shadowOf, slotOf] = ["localName", "shadowRoot", "assignedSlot"].map((name) => getter(Element, name));
const [attribute, attributesOf, matches] = ["getAttribute", "getAttributeNames", "matches"].map((name) => method(Element, name));
const [boxOf, hasBox] = [method(Element, "getBoundingClientRect"), method(Element, "checkVisibility")];
const rootOf = method(Node, "getRootNode");
const token = (element, name) => attribute(element, name)?.trim().toLowerCase();

// What is known lasts for one reading, during which the page stands still.
const known = new Map();

function about(element) {
  let facts = known.get(element);
  if (!facts) {
    const style = getComputedStyle(element);
    facts = { tag: tagOf(element), style, display: style.display };
    known.set(element, facts);
  }
  return facts;
}

function parentOf(node) {
  const parent = parentNodeOf(node);
  return parent instanceof Element ? parent : parent instanceof ShadowRoot ? parent.host : null;
}

function nearest(element, fits) {
  while (element && !fits(element)) element = parentOf(element);
  return element;
}

function childrenOf(element) {
  const facts = about(element);
  return (facts.children ??= listChildren(element, facts.tag));
}

// In the order of drawing, through slots and open shadow roots, and then what it owns.
function listChildren(element, tag) {
  const children = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (!children.length) {
    const mute = (tag === "details" && !element.open) || (tag === "option" && token(element, "label"));
    for (let child = firstIn(shadowOf(element) ?? element); child; child = nextTo(child)) {
      if (child instanceof Element || (child instanceof Text && !mute)) children.push(child);
    }
  }
  return attribute(element, "aria-owns") ? [...children, ...referents(element, "aria-owns")] : children;
}

function referents(element, name) {
  const ids = new Set(attribute(element, name)?.split(/\s+/));
  return [...ids].flatMap((id) => rootOf(element).getElementById(id) ?? []);
}

// Whether it is displayed, if only at no size.
function isDrawn(element) {
  const facts = about(element);
  if (facts.drawn !== undefined) return facts.drawn;
  if (facts.display === "none" || NEVER_DRAWN.has(facts.tag)) return (facts.drawn = false);
  const boxless = facts.display === "contents";
  // A closed drop-down draws none of its options, but offers them.
  const host = facts.tag === "option" ? element.closest("select") : null;
  if (host) return (facts.drawn = isDrawn(host) && about(parentOf(element)).display !== "none");
  facts.drawn = false; // aria-owns can lead in a circle
  if (boxless) return (facts.drawn = childrenOf(element).some((each) => (each instanceof Text ? textShows(each) : isDrawn(each))));
  return (facts.drawn = hasBox(element) && facts.style.visibility === "visible");
}

function takesRoom(element) {
  if (about(element).display !== "contents") return isDrawn(element) && hasArea(boxOf(element));
  return [...nodesIn(element)].some((each) => (each instanceof Text ? textShows(each) : each instanceof Element && takesRoom(each)));
}

const hasArea = (box) => box.width > 0 && box.height > 0;

let range;
function textShows(text) {
  (range ??= new Range()).selectNode(text);
  const shows = hasArea(range.getBoundingClientRect()) && about(parentOf(text)).style.visibility === "visible";
  range.selectNodeContents(document.documentElement); // or it would keep the text from being freed
  return shows;
}

function isAriaHidden(element) {
  const facts = about(element);
  const parent = facts.ariaHidden === undefined && (slotOf(element) ?? parentOf(element));
  return (facts.ariaHidden ??= token(element, "aria-hidden") === "true" || Boolean(parent && isAriaHidden(parent)));
}

const isBlock = (element) => about(element).display !== "inline" || about(element).tag === "br";

// The words of ::before or ::after. After a slash come those that are meant to be read out.
function generated(element, side) {
  const facts = about(element);
  return (facts[side] ??= facts.tag.startsWith("opt") ? "" : wordsOf(getComputedStyle(element, side)));
}

function wordsOf(style) {
  const { content } = style;
  if (content === "none" || style.display === "none" || style.visibility === "hidden") return "";
  const parts = content.match(/(?:url\()?"(?:[^"\\]|\\.)*"\)?|[^\s"]+/g) ?? [];
  const spoken = parts.slice(parts.indexOf("/") + 1);
  if (!spoken.length || !spoken.every((part) => part.startsWith('"') && part.endsWith('"'))) return "";
  const unescape = (_, code, letter) => letter ?? String.fromCodePoint(parseInt(code, 16));
  const text = spoken.map((part) => part.slice(1, -1).replace(/\\(?:([0-9a-f]{1,2}) |(.))/g, unescape)).join("");
  return style.display === "inline" ? text : ` ${text} `;
}
