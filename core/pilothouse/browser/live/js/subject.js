// Finds the part of the viewport that matters most, for a pane that cannot show all of it.

import { contains, elementsIn, focusedElement, matches } from "../../js/lib/dom.js";
import { selfAndAncestors, styleOf } from "./elements.js";
import { isPopup, LISTS } from "./popups.js";
import { inViewport, isDrawn, isMiddleVisible } from "./visibility.js";

const CONTROLS =
  "a[href], button, input, select, textarea, summary, iframe, [contenteditable], [role=button], [role=link], " +
  "[role=tab], [role^=menuitem], [role=option], [role=checkbox], [role=radio], [role=switch], [role=combobox]";
const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";
const SURROUNDINGS = "header, nav, aside, footer, [role=banner], [role=navigation], [role=complementary]";
const MOST_CHILDREN = 30;

// Returns the part of the box around some elements that is in the viewport.
function boxInView(...elements) {
  const boxes = elements.map((element) => element.getBoundingClientRect());
  const [left, top] = ["left", "top"].map((side) => Math.min(...boxes.map((box) => box[side])));
  const [right, bottom] = ["right", "bottom"].map((side) => Math.max(...boxes.map((box) => box[side])));
  const [x, y] = [Math.max(left, 0), Math.max(top, 0)];
  return { x, y, width: Math.max(Math.min(right, innerWidth) - x, 0), height: Math.max(Math.min(bottom, innerHeight) - y, 0) };
}

function areaOf(element) {
  const { width, height } = boxInView(element);
  return width * height;
}

function isShown(element) {
  const box = element.getBoundingClientRect();
  return box.width > 3 && box.height > 3 && inViewport(box) && isDrawn(element);
}

function controlAround(element) {
  const control = [...selfAndAncestors(element)].find((up) => matches(up, CONTROLS));
  return control && isShown(control) && isMiddleVisible(control, control.getBoundingClientRect()) ? control : null;
}

// Returns a field's labels, if they are close to it. A select that the page has built has none of
// its own, so it takes that of the native one which it stands for.
function labelsOf(control) {
  const native = control.role === "combobox" && [...selfAndAncestors(control)].slice(0, 4).map((up) => up.previousElementSibling).find((each) => each?.localName === "select");
  const own = control.getBoundingClientRect();
  const isNear = (box) => box.bottom > own.top - 40 && box.top < own.bottom + 40;
  return [...((native || control).labels ?? [])].filter((label) => isShown(label) && isNear(label.getBoundingClientRect()));
}

// Goes down from `element` for as long as one child takes up most of it.
function bulkOf(element) {
  const children = elementsIn(element);
  if (children.length > MOST_CHILDREN || element.localName === "table") return element;
  const parts = children
    .flatMap((child) => (styleOf(child).display === "contents" ? elementsIn(child) : [child]))
    .filter((child) => !matches(child, SURROUNDINGS) && isShown(child));
  const total = parts.reduce((sum, part) => sum + areaOf(part), 0);
  const largest = parts.find((part) => areaOf(part) > total * 0.6);
  return largest && areaOf(largest) > (innerWidth * innerHeight) / 6 ? bulkOf(largest) : element;
}

// Returns the box of an open menu or the control in use, or else of the open dialog, or else of the main content.
export function findSubject() {
  if (!document.body) return null;
  const dialog = [...document.querySelectorAll(DIALOGS)].findLast(isShown);
  const main = [...document.querySelectorAll("main, [role=main]")].find(isShown);
  const content = dialog ?? bulkOf(main ?? document.body);
  // The pointer stays where it was when a page loads, so outside the content it means nothing.
  const hovered = [...content.querySelectorAll(":hover")].at(-1);
  const focused = controlAround(focusedElement());
  const isBehindDialog = focused && dialog?.ariaModal === "true" && !contains(dialog, focused);
  const list = [...document.querySelectorAll(LISTS)].findLast((each) => isShown(each) && isPopup(each) && isMiddleVisible(each, each.getBoundingClientRect()));
  const control = isBehindDialog ? null : focused;
  if (list && !(control && control !== list && contains(list, control))) return boxInView(list, ...(control ? [control] : []));
  const subject = control ?? controlAround(hovered) ?? content;
  return areaOf(subject) ? boxInView(subject, ...(subject === content ? [] : labelsOf(subject))) : null;
}
