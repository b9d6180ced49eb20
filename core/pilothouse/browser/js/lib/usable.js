// Says whether a person could see and use an element, and what the mouse would meet at a point.

import { ELEMENT_NODE, TEXT_NODE, childrenOf, matches, parentOf, shadowOf } from "./dom.js";

const SMALLEST = 2; // a box for screen readers is one pixel wide

export const isBig = ({ width, height }, least = SMALLEST) => width >= least && height >= least;
export const isRendered = (element) =>
  getComputedStyle(element).display === "contents" ? isRendered(parentOf(element)) : element.checkVisibility({ visibilityProperty: true });

// Lists an element and those around it, as they are drawn. A slot in a closed shadow root is not
// known to what it shows, so it is found only if `insider` lies in that root.
export function lineage(element, insider = element) {
  const closed = [];
  for (let root = insider.getRootNode(); root.host; root = root.host.getRootNode()) {
    if (root.mode === "closed") closed.push(root);
  }
  const line = [];
  for (let each = element; each; ) {
    if (each.nodeType === ELEMENT_NODE) line.push(each);
    const slots = closed.find((root) => root.host === each.parentNode)?.querySelectorAll("slot") ?? [];
    each = [...slots].find((slot) => slot.assignedNodes().includes(each)) ?? parentOf(each);
  }
  return line;
}

export const closestDrawn = (element, selector) => lineage(element).find((each) => matches(each, selector)) ?? null;
export const isWithin = (element, outer) => lineage(element, outer).includes(outer);

function rectsOfText(text) {
  const range = new Range();
  range.selectNode(text);
  return [...range.getClientRects()];
}

// Lists the boxes of an element. One that has none, such as a link around floats, has its content's.
export function rectsOf(element) {
  const own = [...element.getClientRects()].filter((rect) => isBig(rect));
  const { display, overflow } = getComputedStyle(element);
  if (own.length || display === "none" || overflow !== "visible") return own;
  const rectsOfChild = (child) => (child.nodeType === TEXT_NODE ? rectsOfText(child) : child.nodeType === ELEMENT_NODE ? rectsOf(child) : []);
  return [...childrenOf(element)].flatMap(rectsOfChild).filter((rect) => isBig(rect));
}

// Lists the ancestors that cut an element off at their edges.
export function clippersOf(element) {
  const clippers = [];
  let { position } = getComputedStyle(element);
  for (const each of lineage(element).slice(1)) {
    if (position === "fixed" || matches(each, "body, html")) break;
    const style = getComputedStyle(each);
    if (position === "absolute" && style.position === "static" && style.transform === "none") continue;
    if (style.overflow !== "visible" && !/^(inline|contents)$/.test(style.display)) clippers.push(each);
    position = style.position;
  }
  return clippers;
}

const isClippedAway = ({ clip, clipPath, position }) =>
  /^inset\((50|100)%/.test(clipPath) || (/absolute|fixed/.test(position) && /^rect\(([01]px,? ?){4}\)$/.test(clip));

export function isOutsideWindow(element) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return left >= innerWidth || top >= innerHeight || (right <= 0 && left < 0) || (bottom <= 0 && top < 0);
}

// Says whether an element takes up room that is on the screen, or that scrolling would bring there.
export function hasRoom(element) {
  if (!element.isConnected || !isRendered(element)) return false;
  const clippers = clippersOf(element);
  if (lineage(element).some((each) => isClippedAway(getComputedStyle(each)))) return false;
  if (!clippers.every((each) => isBig(each.getBoundingClientRect()))) return false;
  const layer = lineage(element).find((each) => getComputedStyle(each).position === "fixed"); // such as a shut drawer
  if (layer && isOutsideWindow(layer) && isOutsideWindow(element)) return false;
  const scrolled = (side) => clippers.reduce((sum, each) => sum + each[side], 0);
  const reachesLeft = getComputedStyle(document.documentElement).direction === "rtl";
  return rectsOf(element).some(({ right, bottom }) => bottom + scrollY + scrolled("scrollTop") > 0 && (reachesLeft || right + scrollX + scrolled("scrollLeft") > 0));
}

// Returns the innermost element at a point of the window. Of closed shadow roots, it enters only
// those around `insider`.
export function elementAt(x, y, insider) {
  let hit = insider.getRootNode().elementFromPoint(x, y);
  for (let inner; hit && (inner = shadowOf(hit)?.elementFromPoint(x, y)) && inner !== hit && isWithin(inner, hit); ) hit = inner;
  // Over slotted text the browser names the host, though the events go to the slot.
  const isUnder = (text) => rectsOfText(text).some((rect) => x >= rect.left && x <= rect.right && y >= rect.top && y <= rect.bottom);
  const mayBeHost = hit && (shadowOf(hit) || isWithin(insider, hit));
  const text = mayBeHost && [...hit.childNodes].find((node) => node.nodeType === TEXT_NODE && isUnder(node));
  return text ? lineage(text, insider)[0] : hit;
}

// Returns the modal dialog that keeps input from an element, if there is one.
export function modalOver(element) {
  // Only the topmost one is hit, on its backdrop if not on itself.
  const hit = elementAt(innerWidth / 2, innerHeight / 2, document);
  const modal = hit && closestDrawn(hit, "dialog:modal");
  return modal && !isWithin(element, modal) ? modal : null;
}

export function isInert(element) {
  const nearest = closestDrawn(element, "[inert], dialog:modal");
  return !!nearest?.hasAttribute("inert") || getComputedStyle(element).interactivity === "inert";
}

// Says whether a layer that fills the window, such as a dialog's backdrop, lies over an element.
function isBehindBackdrop(element) {
  const fills = (each) => {
    const { width, height } = each.getBoundingClientRect();
    return width > innerWidth * 0.95 && height > innerHeight * 0.95 && /fixed|absolute/.test(getComputedStyle(each).position);
  };
  const isBackdropAt = (x, y) => {
    const hit = elementAt(x, y, element);
    return !!hit && lineage(hit, element).some((each) => fills(each) && !isWithin(element, each));
  };
  const [{ x, y, width, height }] = rectsOf(element);
  const hit = elementAt(x + width / 2, y + height / 2, element);
  if (hit && isWithin(hit, element)) return false;
  const dialog = closestDrawn(element, "dialog, [role=dialog], [role=alertdialog]");
  if (dialog) {
    // Its own backdrop may lie beside it. It is behind another dialog only if its middle is.
    const box = dialog.getBoundingClientRect();
    const middle = elementAt(box.x + box.width / 2, Math.min(box.y + box.height / 2, innerHeight - 1), element);
    if (!middle || isWithin(middle, dialog)) return false;
  }
  return isBackdropAt(2, innerHeight / 2) && isBackdropAt(innerWidth - 20, innerHeight - 2);
}

function isOutsideModal(element) {
  const modals = [...document.querySelectorAll("[aria-modal=true]")].filter(hasRoom);
  return modals.length > 0 && !modals.some((modal) => isWithin(element, modal));
}

// Says whether a person could see and use an element, or the label that stands for it.
export function isUsable(element) {
  const seen = [element, ...(matches(element, "[type=checkbox], [type=radio], [type=file]") ? (element.labels ?? []) : [])].find(hasRoom);
  if (!seen || isInert(seen) || modalOver(seen) || isBehindBackdrop(seen)) return false;
  if (closestDrawn(seen, "[aria-hidden=true]") && isOutsideModal(seen)) return false;
  // A transparent field is often laid over the picture of one.
  const around = lineage(seen).slice(matches(seen, "input, select, textarea") ? 1 : 0);
  return around.every((each) => getComputedStyle(each).opacity !== "0");
}
