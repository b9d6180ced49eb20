// Tells whether a person would see something, and in what style.

import { contains, focusedElement } from "../../js/lib/dom.js";
import { contentBox, selfAndAncestors, styleOf } from "./elements.js";

export const PICTURES = new Set(["img", "svg", "canvas", "video"]);
const colours = new Map();
let colourContext;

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

function clips(element, x, y) {
  if (styleOf(element).overflow === "visible" || contains(element, document.body)) return false;
  const box = element.getBoundingClientRect();
  return x < box.left || x > box.right || y < box.top || y > box.bottom;
}

// `withParts` counts the elements inside it as the element itself, and not as lying over it.
export function isVisibleAt(element, x, y, withParts = false) {
  const isPart = (other) => [...selfAndAncestors(other)].includes(element);
  if (x < 0 || y < 0 || x >= innerWidth || y >= innerHeight) return false;
  const root = element.getRootNode();
  if (root.elementFromPoint(x, y) === element) return true;
  const stack = root.elementsFromPoint(x, y);
  const depth = stack.indexOf(element);
  if (depth >= 0) return !stack.slice(0, depth).some((above) => hidesWhatIsBelow(above) && !(withParts && isPart(above)));
  if (styleOf(element).pointerEvents !== "none") return false;
  // Hit tests pass through it, so only clipping and fixed overlays can be told.
  const own = [...selfAndAncestors(element)];
  const overlays = (other) =>
    [...selfAndAncestors(other)].some((up) => !own.includes(up) && styleOf(up).position === "fixed");
  if (own.some((up) => clips(up, x, y))) return false;
  return !stack.some((other) => overlays(other) && hidesWhatIsBelow(other));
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
  return JSON.parse(points).map(([x, y]) => (isVisibleAt(frameElement, x, y) ? "1" : "0")).join("");
}

export function textStyleOf(element, style = styleOf(element)) {
  const textStyle = { colour: rgba(element instanceof SVGElement ? style.fill : style.color).rgb };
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
