// Tells whether a person would see something, and in what style.

import { ELEMENT_NODE, childrenOf, contains, focusedElement, matches, parentOf } from "../../js/lib/dom.js";
import { contentBox, selfAndAncestors, styleOf } from "./elements.js";
import { isPaintedOver } from "./paint-order.js";

export const PICTURES = new Set(["img", "svg", "canvas", "video"]);
const colours = new Map();
const effects = new Map();
const DISABLED = ":disabled:not(fieldset), [aria-disabled=true]";
// Long pages are made of these, and they seldom hold anything that is drawn elsewhere.
export const SKIPPED_OFFSCREEN = new Set(["tr", "li", "p", "pre"]);
let colourContext;
let passiveCovers = [];

// The canvas reads every CSS colour space for us.
export function rgba(colour) {
  if (!colours.has(colour)) {
    colourContext ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    colourContext.clearRect(0, 0, 1, 1);
    colourContext.fillStyle = colour;
    colourContext.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = colourContext.getImageData(0, 0, 1, 1).data;
    colours.set(colour, { rgb: (red << 16) | (green << 8) | blue, alpha: alpha / 255 });
  }
  return colours.get(colour);
}

export function inViewport(box) {
  return box.bottom > 0 && box.top < innerHeight && box.right > 0 && box.left < innerWidth;
}

export function isDrawn(element) {
  return element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

// A faint tint, or a clear link stretched over a card, hides nothing.
function hidesWhatIsBelow(element) {
  const style = styleOf(element);
  const solid = ["img", "video", "iframe"].includes(element.localName);
  const filled = solid || style.backgroundImage.includes("url(") || style.backdropFilter !== "none";
  const alpha = filled ? 1 : rgba(style.backgroundColor).alpha;
  return alpha * style.opacity >= 0.25 && isDrawn(element);
}

// Returns what an element and those around it do to all that it draws.
export function effectsOn(element) {
  if (!element) return { opacity: 1, blur: 0, disabled: false };
  if (!effects.has(element)) {
    const [outer, { opacity, filter }] = [effectsOn(parentOf(element)), styleOf(element)];
    const blur = outer.blur + Number(/blur\(([\d.]+)/.exec(filter)?.[1] ?? 0);
    effects.set(element, { opacity: outer.opacity * opacity, blur, disabled: outer.disabled || matches(element, DISABLED) });
  }
  return effects.get(element);
}

const holds = (box, x, y) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;

// Returns the nearest box that cuts off what an element draws at a point, if any does.
export function clipperAt(element, x, y) {
  let position = "static"; // of the box that has yet to meet the one that contains it
  for (const up of selfAndAncestors(element)) {
    if (contains(up, document.body)) break;
    const style = styleOf(up);
    const escapes = position === "fixed" || (position === "absolute" && style.position === "static");
    if (escapes && style.transform === "none") continue;
    if (style.overflow !== "visible" && !holds(up.getBoundingClientRect(), x, y)) return up;
    position = style.position;
  }
  return null;
}

// Only a strong fill counts here. Watermarks and highlights let the pointer through too.
function isPassiveCover(element, style) {
  if (style.pointerEvents !== "none") return false;
  const alpha = style.backdropFilter.includes("blur") ? 1 : rgba(style.backgroundColor).alpha;
  const isPlain = () => style.mixBlendMode === "normal" && style.clipPath === "none" && style.maskImage === "none";
  return alpha > 0 && alpha * effectsOn(element).opacity >= 0.6 && isPlain() && isDrawn(element);
}

// Makes `isVisibleAt` count the covers that hit tests pass through. It walks the document, so it
// is left out where only clicks matter.
export function findPassiveCovers() {
  passiveCovers = [];
  function search(element) {
    if (SKIPPED_OFFSCREEN.has(element.localName)) {
      const box = element.getBoundingClientRect();
      if (box.height > 0 && !inViewport(box)) return;
    }
    const style = styleOf(element);
    if (style.display === "none" || element.localName === "svg") return;
    if (isPassiveCover(element, style)) passiveCovers.push({ cover: element, box: element.getBoundingClientRect() });
    const children = childrenOf(element);
    for (let at = 0; at < children.length; at++) if (children[at].nodeType === ELEMENT_NODE) search(children[at]);
  }
  if (document.documentElement) search(document.documentElement);
}

// `withParts` counts the elements inside it as the element itself, and not as lying over it.
export function isVisibleAt(element, x, y, withParts = false) {
  const counts = (other) => !withParts || ![...selfAndAncestors(other)].includes(element);
  const liesOver = (other) => counts(other) && isPaintedOver(other, element);
  if (x < 0 || y < 0 || x >= innerWidth || y >= innerHeight) return false;
  if (passiveCovers.some(({ cover, box }) => holds(box, x, y) && liesOver(cover) && !clipperAt(cover, x, y))) return false;
  const root = element.getRootNode();
  if (root.elementFromPoint(x, y) === element) return true;
  const stack = root.elementsFromPoint(x, y);
  const depth = stack.indexOf(element);
  if (depth >= 0) return !stack.slice(0, depth).some((above) => hidesWhatIsBelow(above) && counts(above));
  if (styleOf(element).pointerEvents !== "none" || clipperAt(element, x, y)) return false;
  return !stack.some((other) => hidesWhatIsBelow(other) && liesOver(other));
}

export function isMiddleVisible(element, box) {
  const x = (Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2;
  const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
  return isVisibleAt(element, x, y, true);
}

// Returns the content box of a frame's element, or null if it cannot be seen.
export function placeFrame(frameElement) {
  const box = frameElement.getBoundingClientRect();
  const shown = box.width > 4 && box.height > 4 && inViewport(box) && isDrawn(frameElement);
  return shown ? { ...contentBox(frameElement), focused: focusedElement() === frameElement } : null;
}

// Returns "1" for each point at which the frame is uncovered, and "0" for the others.
export function visiblePoints(frameElement, points) {
  findPassiveCovers();
  return JSON.parse(points).map(([x, y]) => (isVisibleAt(frameElement, x, y) ? "1" : "0")).join("");
}

export function textStyleOf(element, style = styleOf(element)) {
  const { rgb, alpha } = rgba(element instanceof SVGElement ? style.fill : style.color);
  const textStyle = { colour: rgb };
  const { opacity, disabled } = effectsOn(element);
  // What is quite clear and yet shown is drawn by something else: a gradient, or a styled control.
  if (disabled || (opacity * alpha > 0 && opacity * alpha <= 0.52)) textStyle.dim = true;
  if (style.fontWeight >= 600 || parseFloat(style.fontSize) >= 24) textStyle.bold = true;
  if (style.fontStyle !== "normal") textStyle.italic = true;
  for (const up of selfAndAncestors(element)) {
    const { textDecorationLine, display } = styleOf(up);
    if (textDecorationLine.includes("underline")) textStyle.underline = true;
    if (textDecorationLine.includes("line-through")) textStyle.struck = true;
    if (display !== "inline") break;
  }
  return textStyle;
}
