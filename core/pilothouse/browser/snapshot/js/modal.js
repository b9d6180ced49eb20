// Finds the dialog that blocks the rest of a document, and tells what is in front with it. It goes
// by where a click would land, because many dialogs are modal only through their backdrop.

import { boxOf, factsOf, matches, parentOf, shadowOf, slotOf, token } from "./element-style.js";
import { roleOf } from "./roles.js";

const NOTICES = /^(alert|status|tooltip)$/;
const drawnIn = (element) => slotOf(element) ?? parentOf(element);

// Returns the modal one among a document's dialogs, or undefined.
export function findModal(dialogs) {
  const onTop = dialogs.filter(isOnTop);
  return onTop.findLast((dialog) => matches(dialog, ":modal")) ?? onTop.findLast(hasBackdrop);
}

// Tells whether an element is in the modal dialog, or in a list or a message that is drawn above it.
export function isInFront(element, modal) {
  if (!element || element === modal) return Boolean(element);
  const facts = factsOf(element);
  return (facts.inFront ??= isInFront(drawnIn(element), modal) || floatsAbove(element, modal));
}

function floatsAbove(element, modal) {
  if (NOTICES.test(roleOf(element))) return true;
  const { position, zIndex } = factsOf(element).style;
  const placed = position === "fixed" || position === "absolute" || zIndex !== "auto";
  return placed && !isWithin(modal, element) && !coversWindow(element) && isOnTop(element);
}

function elementAt(x, y) {
  let element = Document.prototype.elementFromPoint.call(document, x, y);
  while (element && shadowOf(element)) {
    const inner = shadowOf(element).elementFromPoint(x, y);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

function isWithin(element, outer) {
  // Slotted text is hit as its host, and a closed root does not say where a child is slotted.
  const host = outer.getRootNode?.().host;
  const slotted = (each) => host && [...outer.querySelectorAll("slot")].some((slot) => slot.assignedNodes().some((node) => node === each || (node instanceof Text && each === element && each === host)));
  for (let each = element; each; each = drawnIn(each)) if (each === outer || slotted(each)) return true;
  return false;
}

// Tells whether the middle of what the window shows of an element takes a click.
function isOnTop(element) {
  const box = boxOf(element);
  const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
  const [right, bottom] = [Math.min(box.right, innerWidth), Math.min(box.bottom, innerHeight)];
  if (right <= left || bottom <= top) return false;
  // An open list of the dialog's own may cover its middle.
  const points = [[(left + right) / 2, (top + bottom) / 2], [(left + right) / 2, top + 1]];
  return points.some(([x, y]) => isWithin(elementAt(x, y), element));
}

function coversWindow(element) {
  const { left, top, right, bottom } = boxOf(element);
  return left <= 1 && top <= 1 && right >= innerWidth - 20 && bottom >= innerHeight - 20;
}

function hasBackdrop(dialog) {
  if (coversWindow(dialog) && factsOf(dialog).style.pointerEvents !== "none") return true;
  const declared = token(dialog, "aria-modal") === "true";
  const isBackdrop = (element) => {
    if (!element || !coversWindow(element) || matches(element, "html, body")) return false;
    const { position, backgroundColor, backdropFilter } = factsOf(element).style;
    if (isWithin(dialog, element)) return position === "fixed" || (declared && position === "absolute");
    const dims = position === "fixed" && (backgroundColor !== "rgba(0, 0, 0, 0)" || backdropFilter !== "none");
    return (declared || dims) && position !== "static" && !element.innerText?.trim();
  };
  const corners = [2, innerWidth - 22].flatMap((x) => [2, innerHeight - 22].map((y) => elementAt(x, y)));
  const outside = corners.filter((each) => !isWithin(each, dialog));
  // A message may lie over one corner.
  return outside.length > 0 && outside.filter(isBackdrop).length >= Math.max(1, outside.length - 1);
}
