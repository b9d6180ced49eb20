// Tells whether an element with no control's role is there to be clicked.

import { ask } from "../../js/lib/element-bridge.js";
import { elementsAskedOf, LISTENERS_QUESTION } from "./answer-listeners.js";
import { attribute, boxOf, factsOf, rootOf, wordSet } from "./element-style.js";
import { controlsIn, isControl, isText, wordsOf } from "./nodes.js";
import { reading } from "./reading.js";

const ITEMS = wordSet("article listitem row");
// An element of any other role listens on behalf of those within it.
const MAY_LISTEN = new Set([...ITEMS, ...wordSet("generic cell gridcell columnheader rowheader heading img paragraph figure code strong emphasis mark")]);
const LONGEST_TEXT = 300;
const SMALLEST_SIDE = 4;

// Returns "click", "press" or "". `around` is the node that the element is in.
export function listenerOf(element, role, around) {
  if (around.sealed || !MAY_LISTEN.has(role)) return "";
  const facts = factsOf(element);
  facts.listener ??= attribute(element, "onclick") || opensPopup(element) ? "click" : (listenersIn(reading.whole ? rootOf(element) : element).get(element) ?? "");
  // A part of a control mostly listens to the press only to draw it.
  return facts.listener === "press" && (around.inControl || around.hasPointer || around.underPointer) ? "" : facts.listener;
}

const opensPopup = (element) => (attribute(element, "aria-haspopup") || "false") !== "false";

// One question for a whole tree costs far less than one for each element.
function listenersIn(node) {
  if (!reading.listeners.has(node)) {
    const found = Object.entries(ask(LISTENERS_QUESTION, { element: node })?.value ?? {});
    const asked = found.length ? elementsAskedOf(node) : [];
    reading.listeners.set(node, new Map(found.map(([index, kind]) => [asked[index], kind])));
  }
  return reading.listeners.get(node);
}

// Decides on a node whose children are known.
export function isClickable(node) {
  if (node.roleless) return !node.editor;
  const pointed = node.hasPointer && !node.underPointer;
  if (!pointed && !node.listens) return false;
  if (node.role === "generic" && onlyWraps(node)) return false;
  return pointed || listensForItself(node);
}

// Tells whether a node is only a label or a box for one control, which has its own line.
function onlyWraps(node) {
  const { tag } = factsOf(node.element);
  if (tag === "label" && node.element.control) return factsOf(node.element.control).display !== "none";
  const controls = controlsIn(node.children);
  if (controls.length !== 1 || !controls[0].hittable) return false;
  const rest = wordsOf(node.children, controls[0]);
  return !rest || rest === controls[0].name;
}

// Tells an element that a person would click from one that takes the clicks of those within it.
function listensForItself(node) {
  const { width, height } = boxOf(node.element);
  if (Math.min(width, height) < SMALLEST_SIDE || /^(body|label)$/.test(factsOf(node.element).tag)) return false;
  if (ITEMS.has(node.role)) return true;
  // What is blank and takes only a press is a handle or a scroll bar, unless it is part of a drawing.
  if (!node.children.length && !node.name && node.listens === "press" && !(node.element instanceof SVGElement)) return false;
  if (width * height > (innerWidth * innerHeight) / 2 || wordsOf(node.children).length > LONGEST_TEXT) return false;
  const controls = controlsIn(node.children);
  const isCard = () => hasListeningTwin(node) && wordsOf(node.children, ...controls);
  return controls.length || holdsList(node) ? Boolean(isCard()) : true;
}

const areAlike = (one, other) => factsOf(one).tag === factsOf(other).tag && attribute(one, "class") === attribute(other, "class");

function hasListeningTwin({ element }) {
  const beside = [element.previousElementSibling, element.nextElementSibling];
  return beside.some((other) => other instanceof Element && areAlike(element, other) && listenerOf(other, "generic", {}));
}

function holdsList(node) {
  const inner = node.children.filter((child) => !isText(child) && !isControl(child));
  const alike = inner.filter((child) => child.children.length && areAlike(child.element, inner[1]?.element ?? child.element));
  return alike.length > 2 || inner.some((child) => ITEMS.has(child.role) || holdsList(child));
}
