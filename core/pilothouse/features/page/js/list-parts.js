// Reads the parts of a combobox or a listbox as they are drawn: its list, its rows and what it shows.

import { ELEMENT_NODE, TEXT_NODE, childrenOf, elementsIn, findAll, focusedElement, matches } from "../../../browser/js/lib/dom.js";
import { closestDrawn, hasRoom, isRendered, isWithin, lineage } from "../../../browser/js/lib/usable.js";
import { tidy } from "./match-options.js";
import { wrapsOnly } from "./surfaces.js";

const OPTIONS = "[role=option], [role=treeitem], [role^=menuitem]";
const LISTS = "[role=listbox], [role=menu], [role=tree]";
const FRAME_DEPTH = 5;

const isOpaque = (element) => hasRoom(element) && element.checkVisibility({ opacityProperty: true });
const floats = (element) => /absolute|fixed/.test(getComputedStyle(element).position);
const ownText = (element) => tidy([...childrenOf(element)].map((node) => (node.nodeType === TEXT_NODE ? node.data : "")).join(""));
export const hasWords = (text) => /[\p{L}\p{N}]/u.test(text);
export const isMarked = (row) => row.ariaSelected === "true" || row.ariaChecked === "true";

// Lists an element and those that are drawn inside it.
export function drawnIn(element, found = []) {
  if (getComputedStyle(element).display === "none") return found;
  found.push(element);
  for (const child of childrenOf(element)) if (child.nodeType === ELEMENT_NODE) drawnIn(child, found);
  return found;
}

// Returns an element's text, with a line break around each block.
function linesOf(element) {
  const { display, visibility } = getComputedStyle(element);
  if (display === "none" || visibility !== "visible" || element.localName === "svg") return "";
  const textOf = (node) => (node.nodeType === TEXT_NODE ? node.data.replace(/\s+/g, " ") : node.nodeType === ELEMENT_NODE ? linesOf(node) : "");
  const text = [...childrenOf(element)].map(textOf).join("");
  return /^(inline|contents)$/.test(display) && element.localName !== "br" ? text : `\n${text}\n`;
}

// Lists the elements that have text of their own which a person sees, as { element, text }.
export function piecesOf(top, isWanted = () => true) {
  const pieces = drawnIn(top).map((element) => ({ element, text: ownText(element) }));
  return pieces.filter((each) => each.text && isWanted(each) && hasRoom(each.element) && !matches(each.element, "textarea"));
}

// Lists the rows of a list, as { element, label, aliases, value, disabled }.
export function rowsOf(list) {
  let rows = drawnIn(list).filter((each) => matches(each, OPTIONS) && hasRoom(each));
  if (!rows.length) {
    // A virtual list gives the role to twins that only screen readers get. A row is then a block of text.
    const blockOf = ({ element }) => lineage(element).find((each) => !/^(inline|contents)$/.test(getComputedStyle(each).display));
    const blocks = [...new Set(piecesOf(list).map(blockOf))];
    const pointed = blocks.filter((each) => /pointer|not-allowed/.test(getComputedStyle(each).cursor));
    rows = pointed.length ? pointed : blocks;
  }
  return rows.map((element) => {
    const lines = linesOf(element).split("\n").map(tidy).filter(Boolean);
    const aliases = [tidy(element.ariaLabel), tidy(element.title), lines[0], drawnIn(element).map(ownText).find(hasWords)].filter(Boolean);
    return {
      element,
      label: lines.join(" ") || aliases[0] || "",
      aliases,
      value: element.getAttribute("data-value") ?? element.getAttribute("value"),
      disabled: Boolean(closestDrawn(element, "[aria-disabled=true]")) || getComputedStyle(element).cursor === "not-allowed",
    };
  });
}

// Returns the element that a person takes for the control. A text field is often only a part of it.
export function frameOf(control) {
  const isFramed = (each) => parseFloat(getComputedStyle(each).borderBottomWidth) > 0;
  if (control.localName !== "input" || isFramed(control)) return control;
  const around = lineage(control).slice(1, FRAME_DEPTH + 1).filter((each) => wrapsOnly(each, control));
  return around.find(isFramed) ?? around.findLast((each) => /text|pointer/.test(getComputedStyle(each).cursor)) ?? control;
}

// Returns the element within which a widget may show its choices, such as tags below its field.
export function surroundingsOf(control) {
  const around = lineage(control).slice(1, FRAME_DEPTH + 1);
  return around.findLast((each) => wrapsOnly(each, control)) ?? around[0];
}

// Returns the list that a combobox names, if that is open.
export function namedList(control) {
  const focused = focusedElement();
  const owners = [control, ...control.querySelectorAll("[aria-controls], [aria-owns]"), ...(focused && isWithin(focused, frameOf(control)) ? [focused] : [])];
  const named = owners.flatMap((owner) => {
    const ids = `${owner.getAttribute("aria-controls") ?? ""} ${owner.getAttribute("aria-owns") ?? ""}`.split(/\s+/).filter(Boolean);
    return [...ids.map((id) => owner.getRootNode().getElementById(id) ?? document.getElementById(id)), ...(owner.ariaControlsElements ?? [])];
  });
  // One that has no room is empty, or is for screen readers and lies beside the one that is drawn.
  const drawn = (list) => lineage(list).slice(0, 3).find((each) => !isWithin(control, each) && isOpaque(each));
  const lists = named.filter((each) => each && isRendered(each));
  return [...lists.filter((each) => matches(each, LISTS)), ...lists].map(drawn).find(Boolean) ?? null;
}

// Lists what is shown now and could be the list of a combobox that names none, the likeliest first.
export function possibleLists(control) {
  const near = [...drawnIn(control).slice(1), ...elementsIn(frameOf(control).parentNode), ...document.body.children];
  const unmarked = near.filter((each) => (floats(each) || matches(each, "ul, ol")) && each.textContent.trim() && !isWithin(control, each));
  return [...findAll(document, LISTS), ...findAll(control.getRootNode(), LISTS), ...unmarked].filter(isOpaque);
}

// Returns the field in which a combobox's list is searched, if it has one.
export function searchFieldOf(control, list) {
  const layer = list && lineage(list).find((each) => floats(each) && !isWithin(control, each));
  const fields = [layer ?? list, frameOf(control)].flatMap((each) => (each ? drawnIn(each) : []));
  return fields.find((each) => matches(each, "input:read-write, textarea:read-write") && each.inputMode !== "none" && each.ariaReadOnly !== "true" && isRendered(each)) ?? null;
}

// Returns the pane in which a list scrolls, if it is too long to show.
export function scrollerOf(control, list) {
  const around = lineage(list).slice(1, 3).filter((each) => !isWithin(control, each));
  const scrolls = (each) => each.clientHeight > 20 && each.scrollHeight > each.clientHeight + 8 && getComputedStyle(each).overflowY !== "visible";
  return [...drawnIn(list), ...around].find(scrolls) ?? null;
}
