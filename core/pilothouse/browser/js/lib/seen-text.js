// Tells whether a person could see a text, at once or by scrolling. Where that is unsure, the
// answer is yes. A caller ends each reading with `forgetSeen`, since the page may then change.

import { shadowOf } from "./dom.js";
import { isTurnedAway } from "./turned-away.js";

const FAINTEST = 0.05; // opacity
const SMALLEST = 4; // the height of a line, in pixels
const SAME_COLOUR = 10; // the largest difference in a channel, of 255
const PICTURES = /^(img|video|canvas|svg|iframe|object|embed)$/;

// A form's fields can take the names of its members, so those are looked up on the prototype.
const member = (element, name) => Reflect.get(HTMLElement.prototype, name, element);
const boxOf = (element) => Element.prototype.getBoundingClientRect.call(element);

const layers = new Map(); // by element
const slots = new Map(); // by closed shadow root, and then by the node that the slot shows
const colours = new Map(); // by their CSS text
let page;
let range;
let framePaper = null;

export function forgetSeen() {
  layers.clear();
  slots.clear();
  [page, framePaper] = [undefined, null];
  range?.selectNodeContents(document); // or it would keep a text from being freed
}

// Removes Unicode's tag characters, which spell words and draw nothing. A region's flag keeps its own.
export const withoutTags = (text) =>
  text.includes("\udb40") ? text.replace(/(\u{1f3f4}[\u{e0061}-\u{e007a}]{2}[\u{e0030}-\u{e0039}\u{e0061}-\u{e007a}]{1,4}\u{e007f})|[\u{e0000}-\u{e007f}]/gu, "$1") : text;

// White space counts as seen, because it only keeps words apart.
export function isTextSeen(text) {
  if (!/\S/.test(text.data)) return true;
  const element = drawnIn(text);
  if (!element) return false;
  const layer = layerOf(element);
  if (!(layer.showsText ??= showsOwnText(layer))) return false;
  (range ??= new Range()).selectNodeContents(text);
  const box = range.getBoundingClientRect();
  if (!box.width && !box.height) return isDrawnByField(element);
  const tiny = box.width < 1 || (box.height < SMALLEST && !isZoomedOut(layer));
  return !tiny && canReach(box, layer.pane) && standsOut(layer, box);
}

// Lists a text's boxes, one for each line.
export function rectsOfText(text) {
  (range ??= new Range()).selectNodeContents(text);
  return [...range.getClientRects()];
}

// Tells whether a person could see an element's box, such as a picture or a frame.
export function isBoxSeen(element) {
  const layer = layerOf(element);
  if (layer.erased || !isDisplayed(layer)) return false;
  const box = boxOf(element);
  return Math.min(box.width, box.height) > 0 && Math.max(box.width, box.height) > 1 && canReach(box, layer.pane);
}

// The same question for what ::before or ::after draws, which has this style.
export function isGeneratedSeen(element, style) {
  const faint = style.display === "none" || style.visibility !== "visible" || style.opacity < FAINTEST;
  if (faint || parseFloat(style.fontSize) < SMALLEST || !isBoxSeen(element)) return false;
  const parent = layerOf(element);
  return standsOut({ element, style, parent, backdrop: parent.backdrop }, boxOf(element)) || colourOf(style.backgroundColor)[3] > 0;
}

// Returns the colour behind a frame, or null if more than one plain colour may be there.
export function plainPaperOf(frame) {
  const layer = layerOf(frame);
  const paper = paperOf(layer.backdrop);
  return paper && !hasMoreBehind(layer, boxOf(frame), [...paper.slice(0, 3), 1], frame) ? paper : null;
}

// Gives a frame's document that colour, which shows wherever it has no background of its own.
export const setPaper = (paper) => (framePaper = paper);

// Returns the element that draws a node: its slot, its parent or the host of its shadow root.
function drawnIn(node) {
  const parent = member(node, "parentElement");
  if (!parent) return member(node, "parentNode")?.host ?? null;
  const root = shadowOf(parent);
  if (root?.mode !== "closed") return (root && node.assignedSlot instanceof HTMLSlotElement && node.assignedSlot) || parent;
  // A closed root does not tell a node which slot it is in.
  if (!slots.has(root)) slots.set(root, new Map([...root.querySelectorAll("slot")].flatMap((slot) => slot.assignedNodes().map((each) => [each, slot]))));
  return slots.get(root).get(node) ?? parent;
}

// Describes an element with what it has from those around it. `pane` is the nearest element that
// clips its content or is fixed to the window, and `backdrop` the nearest with a background colour.
function layerOf(element) {
  let layer = layers.get(element);
  if (layer) return layer;
  const above = drawnIn(element);
  const parent = above && layerOf(above);
  const style = getComputedStyle(element);
  layer = { element, style, parent, erased: true, opacity: 0, pane: null, backdrop: null, showsText: undefined };
  layers.set(element, layer);
  const { position, opacity, overflow, clipPath, filter, backgroundColor } = style;
  const placed = position === "absolute" || position === "fixed";
  // An open dialog or popover is drawn above the page, whatever is around it.
  const outer = placed && Element.prototype.matches.call(element, ":modal, :popover-open") ? null : parent;
  if (outer?.erased) return layer;
  layer.opacity = (outer?.opacity ?? 1) * (opacity === "1" || (opacity < FAINTEST && willFadeIn(layer)) ? 1 : opacity);
  if (filter !== "none") layer.opacity *= /opacity\(([\d.]+)\)/.exec(filter)?.[1] ?? 1;
  layer.erased = layer.opacity < FAINTEST || (clipPath !== "none" && isEmptyShape(clipPath)) || (placed && isEmptyClip(style.clip));
  layer.erased ||= isTurnedAway(element, style, drawnIn);
  layer.backdrop = backgroundColor === "rgba(0, 0, 0, 0)" ? parent?.backdrop : { layer, colour: colourOf(backgroundColor) };
  layer.pane = placed ? paneOfPlaced(layer, position) : outer?.pane;
  if (overflow !== "visible" && clipsContent(layer)) layer.pane = { layer, outer: layer.pane, clips: true };
  return layer;
}

function isDisplayed(layer) {
  let boxed = layer;
  while (!Element.prototype.checkVisibility.call(boxed.element)) {
    if (boxed.style.display !== "contents" || !boxed.parent) return false;
    boxed = boxed.parent;
  }
  return layer.style.visibility === "visible";
}

function showsOwnText(layer) {
  const { element, style } = layer;
  if (layer.erased || (element instanceof HTMLDetailsElement && !element.open)) return false;
  return isDrawnByField(element) || (isDisplayed(layer) && style.contentVisibility !== "hidden");
}

// The text of an option or a textarea has no box of its own.
function isDrawnByField(element) {
  const field = element instanceof HTMLOptionElement ? element.closest("select") : element instanceof HTMLTextAreaElement && element;
  return !!field && getComputedStyle(element).display !== "none" && isBoxSeen(field);
}

// A drawing that is zoomed out has small labels, which a person can zoom in on.
const isZoomedOut = ({ element, style }) => element instanceof SVGElement && parseFloat(style.fontSize) >= SMALLEST;

// Tells whether a transparent element is fading in, or is set up to do so once it is scrolled to.
function willFadeIn({ element, style }) {
  const fades = (animation) => animation.playState !== "finished" && animation.effect.getKeyframes().some((frame) => "opacity" in frame);
  if (Element.prototype.getAnimations.call(element).some(fades)) return true;
  if (style.position === "absolute" || style.position === "fixed") return false;
  const box = boxOf(element);
  const scrolledTo = box.bottom > 0 && box.bottom <= innerHeight && box.top < innerHeight * 0.7;
  const eased = /all|opacity/.test(style.transitionProperty) && /[1-9]/.test(style.transitionDuration);
  return !scrolledTo && (eased || style.transform !== "none" || style.translate !== "none" || style.willChange !== "auto");
}

function isEmptyClip(clip) {
  const [top, right, bottom, left] = clip.slice("rect(".length).split(",").map(parseFloat);
  return bottom - top <= 1 || right - left <= 1;
}

function isEmptyShape(shape) {
  const [, kind, given] = /^(\w+)\(([^()]*)\)/.exec(shape) ?? [];
  if (kind === "circle" || kind === "ellipse") return parseFloat(given) === 0;
  if (kind === "polygon") return new Set(given.split(", ").map((point) => point.replace(/px|%/g, ""))).size < 3;
  if (kind !== "inset") return false;
  const shares = given.split(" round ")[0].split(" ").map((side) => (side.endsWith("%") ? parseFloat(side) : 0));
  const [top, right = top, bottom = top, left = right] = shares;
  return top + bottom >= 100 || left + right >= 100;
}

// A placed element is clipped only by its containing block, and by what clips that.
function paneOfPlaced(layer, position) {
  const block = layer.element instanceof HTMLElement ? member(layer.element, "offsetParent") : layer.parent?.element;
  if (block && block !== document.body) return layerOf(block).pane;
  return position === "fixed" ? { layer, outer: null, clips: false } : null;
}

// The overflow of the root, or else of the body, is the window's.
function clipsContent({ element, style, parent }) {
  if (!parent || (element === document.body && parent.style.overflow === "visible")) return false;
  return !/^(inline|contents|table-row.*)$/.test(style.display);
}

const overlaps = (a, b) => a.right > b.left && a.left < b.right && a.bottom > b.top && a.top < b.bottom;

// Tells whether a box in a pane, or in the page if there is none, is in view or can be scrolled there.
function canReach(box, pane) {
  if (!pane) return overlaps(box, (page ??= pageExtent()));
  const { element, style } = pane.layer;
  pane.box ??= boxOf(element);
  if (!pane.clips) return overlaps(box, windowBox()) || (overlaps(box, pane.box) && overlaps(pane.box, windowBox()));
  if (!(pane.open ??= isOpen(pane))) return false;
  if (overlaps(box, pane.box)) return true;
  // Pages scroll hidden overflow by script, and some do it by moving the content.
  pane.extents ??= [
    scrollExtent(element, style, pane.box),
    ...[...member(element, "children")].map(boxOf).filter((child) => overlaps(child, pane.box)),
  ];
  return pane.extents.some((extent) => overlaps(box, extent));
}

function isOpen({ layer: { style }, box, outer }) {
  const shut = (box.width <= 1 && style.overflowX !== "visible") || (box.height <= 1 && style.overflowY !== "visible");
  return !shut && canReach(box, outer);
}

const windowBox = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

function pageExtent() {
  const root = document.documentElement;
  const [own, body] = [root, document.body ?? root].map((element) => getComputedStyle(element));
  const { overflowX, overflowY } = own.overflow === "visible" ? body : own;
  const style = { overflowX, overflowY, direction: body.direction, writingMode: body.writingMode };
  // A part whose layout is put off until it is scrolled to may end below the page's present end.
  return { ...scrollExtent(document.scrollingElement ?? root, style, windowBox()), bottom: Infinity };
}

// Returns all that scrolling an element can bring into its box.
function scrollExtent(element, style, box) {
  const span = (offset, distance, fromEnd) => (fromEnd || offset < 0 ? [distance + offset, -offset] : [offset, distance - offset]);
  const [left, top, width, height, innerWide, innerHigh] = ["scrollLeft", "scrollTop", "scrollWidth", "scrollHeight", "clientWidth", "clientHeight"].map((name) => member(element, name));
  const leftwards = style.direction === "rtl" || style.writingMode.endsWith("rl") || style.flexDirection === "row-reverse";
  const neverSideways = style.overflowX === "clip" || (style.overflowX === "hidden" && style.overflowY !== "hidden");
  const [before, after] = neverSideways ? [0, 0] : span(left, width - innerWide, leftwards);
  const [above, below] = span(top, height - innerHigh, style.flexDirection === "column-reverse");
  return { left: box.left - before, right: box.right + after, top: box.top - above, bottom: box.bottom + below };
}

// Returns red, green and blue, of 255, and alpha, of 1.
function colourOf(css) {
  let colour = colours.get(css);
  if (colour) return colour;
  if (css.startsWith("rgb")) colour = [...css.match(/[\d.]+/g).map(Number), 1].slice(0, 4);
  else {
    const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    pixel.fillStyle = css;
    pixel.fillRect(0, 0, 1, 1);
    colour = [...pixel.getImageData(0, 0, 1, 1).data].map((value, index) => (index < 3 ? value : value / 255));
  }
  colours.set(css, colour);
  return colour;
}

const differs = (ink, paper) => [0, 1, 2].some((channel) => Math.abs(ink[channel] - paper[channel]) * ink[3] > SAME_COLOUR);

// Returns the colour that results behind a text, or null where a frame's unknown parent shows through.
function paperOf(backdrop) {
  if (!backdrop) return window === window.top ? (isDarkPage() ? [18, 18, 18] : [255, 255, 255]) : isDarkPage() ? null : framePaper;
  const { colour, layer } = backdrop;
  if (colour[3] === 1) return colour;
  const under = (backdrop.under ??= paperOf(layer.parent?.backdrop));
  return under && under.map((value, channel) => colour[channel] * colour[3] + value * (1 - colour[3]));
}

function isDarkPage() {
  const root = layerOf(document.documentElement);
  if (root.dark !== undefined) return root.dark;
  const meta = document.querySelector("meta[name=color-scheme i]")?.content ?? "";
  const schemes = root.style.colorScheme === "normal" ? meta : root.style.colorScheme;
  return (root.dark = schemes.includes("dark") && (!schemes.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches));
}

function standsOut(layer, box) {
  if (layer.element instanceof SVGElement) return true; // it is drawn over shapes, not backgrounds
  const ink = colourOf(layer.style.webkitTextFillColor);
  const paper = paperOf(layer.backdrop);
  if (ink[3] >= FAINTEST && (!paper || differs(ink, paper))) return true;
  return layer.style.textShadow !== "none" || parseFloat(layer.style.webkitTextStrokeWidth) > 0 || hasMoreBehind(layer, box, ink);
}

// Tells whether a picture, or a box of another colour, may lie behind ink that its background hides.
function hasMoreBehind(layer, box, ink, except) {
  const clear = ink[3] < FAINTEST;
  let outermost = layer;
  for (let each = layer; each; each = each.parent) {
    if (each.style.backgroundClip.includes("text") || (!clear && paintsMore(each))) return true;
    outermost = each;
    // The root's picture is drawn over the colour that it has from the body.
    if (!clear && each.backdrop?.layer === each && each.backdrop.colour[3] === 1 && each.element !== document.body) break;
  }
  // Clear text over a canvas is there to be selected, and the canvas draws the same words.
  const shows = ({ tag, colour }) => (clear ? tag === "canvas" : !colour || differs(ink, colour));
  return (outermost.painted ??= paintedIn(outermost.element)).some((each) => each.element !== except && overlaps(box, each.box) && shows(each));
}

// Tells whether an element puts more than a plain colour behind its text.
function paintsMore(layer) {
  const { element, style } = layer;
  const paints = (drawn) => drawn.content !== "none" && (drawn.backgroundImage !== "none" || colourOf(drawn.backgroundColor)[3] > 0);
  return (layer.paintsMore ??=
    style.backgroundImage !== "none" || style.borderImageSource !== "none" || style.boxShadow.includes("inset") ||
    style.mixBlendMode !== "normal" || style.backdropFilter !== "none" ||
    (element instanceof HTMLDialogElement && layer.backdrop?.layer !== layer) ||
    ["::before", "::after"].some((side) => paints(getComputedStyle(element, side))));
}

// Lists the pictures and the coloured boxes below an element. `colour` is null for a picture.
function paintedIn(top) {
  const painted = [];
  const roots = [top, shadowOf(top)].filter((root) => root);
  for (const root of roots) {
    for (const element of (root instanceof Element ? Element : DocumentFragment).prototype.querySelectorAll.call(root, "*")) {
      if (shadowOf(element)) roots.push(shadowOf(element));
      const [tag, style] = [member(element, "localName"), getComputedStyle(element)];
      const colour = PICTURES.test(tag) || style.backgroundImage !== "none" ? null : colourOf(style.backgroundColor);
      if (!colour || colour[3] > 0) painted.push({ element, tag, colour, box: boxOf(element) });
    }
  }
  return painted;
}
