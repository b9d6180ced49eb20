// Works out what a person would click in order to click an element: the element itself, its label,
// or the parts of its own widget that are drawn over it or in its place.

import { findAll, matches } from "../../../browser/js/lib/dom.js";
import { closestDrawn, hasRoom, isBig, isRendered, isWithin, lineage, rectsOf } from "../../../browser/js/lib/usable.js";

const roles = (names) => names.split(" ").map((name) => `[role=${name}]`).join();
const TOGGLES = `input[type=checkbox], input[type=radio], ${roles("checkbox radio switch")}`;
const BUTTONS = "button, input:is([type=submit], [type=button], [type=reset], [type=image])";
const EDITORS = "textarea, [contenteditable=''], [contenteditable=true], [role=textbox]:not(input)";
export const FIELDS = `:is(input, select, ${EDITORS}, ${TOGGLES}, ${roles("combobox searchbox slider spinbutton")}):not(${BUTTONS}, [type=hidden])`;
export const CONTROLS = `a[href], area[href], summary, ${BUTTONS}, ${FIELDS}, ${roles("button link tab option menuitem menuitemcheckbox menuitemradio")}`;
// A click on the label of any other field only focuses it.
const PRESSED_BY_LABEL = `${BUTTONS}, ${TOGGLES}, input[type=file], input[type=color]`;
const LAYERS = `dialog, [popover], [aria-busy=true], progress, ${roles("dialog alertdialog alert status progressbar tooltip menu listbox banner")}`;
const WIDGET_DEPTH = 4;
const TALLEST_WIDGET = 160;
const WIDEST_SWITCH = 120;

const boxOf = (element) => element.getBoundingClientRect();
const invitesClick = (hit, wrapper) => getComputedStyle(hit).cursor === "pointer" || wrapper.hasAttribute("onclick");

export function isDisabled(element) {
  const nearest = closestDrawn(element, `${CONTROLS}, label, [aria-disabled]`);
  if (!nearest) return false;
  const control = nearest.control ?? nearest;
  if (matches(control, ":disabled:not(fieldset)") || closestDrawn(control, "button:disabled")) return true;
  return closestDrawn(control, "[aria-disabled=true i], [aria-disabled=false i]")?.ariaDisabled.toLowerCase() === "true";
}

// Says whether an element could be the outside of the widget that this field belongs to.
export function wrapsOnly(wrapper, field) {
  // A widget may keep a second field out of sight, for its form's sake.
  const isOther = (each) => !isWithin(each, field) && !isWithin(field, each) && !matches(each, "[aria-hidden=true]") && hasRoom(each);
  return !matches(wrapper, "html, body, main, form, dialog") && !findAll(wrapper, FIELDS).some(isOther);
}

// Says whether what was hit is mere decoration within a wrapper: no other control, and no layer of the page's.
function isDecoration(hit, wrapper, target) {
  const between = lineage(hit, target).filter((each) => !isWithin(target, each));
  const isForeign = (each) => {
    const { position, cursor } = getComputedStyle(each);
    return matches(each, `${CONTROLS}, ${LAYERS}, iframe`) || /fixed|sticky/.test(position) || /wait|progress|not-allowed/.test(cursor);
  };
  return isWithin(hit, wrapper) && !between.some(isForeign) && !matches(wrapper, "[aria-busy=true]");
}

// Returns the wrapper that takes a click on `hit` for the target beneath it, or null if `hit` is foreign.
function wrapperOver(target, hit) {
  const [around, above] = [lineage(target), lineage(hit, target)];
  const label = above.find((each) => each.control === target); // such as one that floats in its field
  if (label && !around.includes(label) && isDecoration(hit, label, target)) return label;
  const wrapper = around.find((each) => above.includes(each));
  if (!wrapper || !isDecoration(hit, wrapper, target)) return null;
  const control = around.find((each) => matches(each, `${CONTROLS}, label`));
  const letsThrough = getComputedStyle(target).pointerEvents === "none";
  // It is a part of a control, such as a link's picture under its caption.
  if (control && control !== target && above.includes(control) && !matches(control, EDITORS)) return control;
  const isField = matches(target, FIELDS);
  if (hit === wrapper && !isField) return letsThrough && !control && invitesClick(hit, wrapper) ? wrapper : null;
  if (around.indexOf(wrapper) > WIDGET_DEPTH || !wrapsOnly(wrapper, target)) return null;
  // A widget's own parts are about as large as its field. A veil over a card or a section is not.
  const [own, cover] = [boxOf(target), boxOf(above[above.indexOf(wrapper) - 1] ?? wrapper)];
  const fits = (box, across, down) => box.width <= own.width + across && box.height <= own.height + down;
  const isCard = matches(target, TOGGLES) && boxOf(wrapper).height <= TALLEST_WIDGET && invitesClick(hit, wrapper);
  if (isField) return fits(cover, 96, 32) || fits(boxOf(wrapper), Infinity, 16) || isCard ? wrapper : null;
  return fits(boxOf(wrapper), 8, 8) && !letsThrough && invitesClick(hit, wrapper) ? wrapper : null;
}

// Returns the element that is drawn for a field which is itself too small, transparent or hidden.
function widgetOf(field) {
  const isToggle = matches(field, TOGGLES);
  const isSeen = hasRoom(field) && isBig(boxOf(field), 8) && getComputedStyle(field).opacity !== "0";
  const around = lineage(field).slice(1, WIDGET_DEPTH + 1);
  if (isSeen || !around.length || !isRendered(isToggle ? around[0] : field)) return null;
  const widget = around.find((each) => isBig(boxOf(each), 8));
  const isFitting = widget && (matches(field, EDITORS) || boxOf(widget).height <= TALLEST_WIDGET);
  return isFitting && hasRoom(widget) && wrapsOnly(widget, field) ? widget : null;
}

function imageMapSurface(area) {
  const name = area.closest("map")?.name || area.closest("map")?.id;
  const image = [...area.getRootNode().querySelectorAll("img[usemap]")].find((each) => each.useMap === `#${name}` && hasRoom(each));
  const rects = () => {
    const box = boxOf(image);
    const numbers = (area.coords.match(/-?[\d.]+/g) ?? []).map((each) => (each * box.width) / image.offsetWidth);
    const [x, y, radius] = numbers;
    const corners = /^circ/i.test(area.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
    if (corners.length < 4 || /^default/i.test(area.shape)) return [box];
    const [xs, ys] = [0, 1].map((axis) => corners.filter((_, index) => index % 2 === axis));
    const [left, top] = [Math.min(...xs), Math.min(...ys)];
    return [new DOMRect(box.x + left, box.y + top, Math.max(...xs) - left, Math.max(...ys) - top)];
  };
  return image ? [{ element: image, rects, receiverOf: (hit) => (hit === area ? area : null) }] : [];
}

// Lists the surfaces to try, the best first. Each has:
//   element     what to scroll to
//   rects       a function that lists where to aim
//   receiverOf  a function of the element hit there: the one that would take the click, or null
//   via         "label" or "cover", if the target would not get the click itself
export function surfacesOf(target) {
  if (target.localName === "area") return imageMapSurface(target);
  const surface = (element, receiverOf, via) => ({ element, rects: () => rectsOf(element), receiverOf, via });
  const itself = (element, via) => surface(element, (hit) => (isWithin(hit, element) ? element : null), via);
  const surfaces = isRendered(target) ? [itself(target)] : [];
  // An empty link may spread a pseudo-element over its card.
  const spreads = ["::before", "::after"].some((part) => getComputedStyle(target, part).position === "absolute");
  if (spreads && target.offsetParent) surfaces.push({ ...itself(target.offsetParent), receiverOf: itself(target).receiverOf });
  const labels = [...(target.labels ?? [])].filter(hasRoom).map((label) => itself(label, "label"));
  if (matches(target, PRESSED_BY_LABEL)) surfaces.push(...labels);
  if (hasRoom(target)) surfaces.push(surface(target, (hit) => wrapperOver(target, hit), "cover"));
  const widget = matches(target, FIELDS) && widgetOf(target);
  if (widget) {
    const isSwitch = boxOf(widget).width <= WIDEST_SWITCH;
    const takes = (hit) => isDecoration(hit, widget, target) && (isRendered(target) || isSwitch || invitesClick(hit, widget));
    const receiverOf = (hit) => (takes(hit) ? widget : null);
    // An editor keeps its field at the caret, where a click changes least.
    const atCaret = () => {
      const { x, y, height } = boxOf(target);
      return [new DOMRect(x, y, 2, Math.max(height, 2))];
    };
    surfaces.push({ element: widget, rects: atCaret, receiverOf, via: "cover" }, surface(widget, receiverOf, "cover"));
  }
  // Words for screen readers only, within a button that shows an icon.
  const control = !matches(target, CONTROLS) && isRendered(target) && !hasRoom(target) && closestDrawn(target, CONTROLS);
  return control ? [itself(control)] : surfaces;
}
