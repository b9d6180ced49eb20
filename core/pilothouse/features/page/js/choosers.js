// Works out which control a target of `select` means, and of what kind that is.

import { findAll, matches, shadowOf } from "../../../browser/js/lib/dom.js";
import { closestDrawn, hasRoom, isBig, lineage } from "../../../browser/js/lib/usable.js";
import { FIELDS } from "./surfaces.js";

const COMBOBOX = "[role=combobox]:not(select), [aria-haspopup=listbox], input[aria-autocomplete]";

const inside = (element, selector) => [element, shadowOf(element)].flatMap((top) => (top ? findAll(top, selector) : []));
const isStoodInFor = (select) => !hasRoom(select) || !isBig(select.getBoundingClientRect(), 8);

// Returns the widget that a script has drawn for a hidden select: around it, or next to it.
function widgetFor(select) {
  const around = closestDrawn(select, `${COMBOBOX}, [role=listbox]`);
  const beside = [select.nextElementSibling, select.previousElementSibling].filter((each) => each && hasRoom(each));
  const marked = beside.flatMap((each) => [each, ...inside(each, COMBOBOX)]).find((each) => matches(each, COMBOBOX) && hasRoom(each));
  const repeats = (each) => [...select.options].some(({ label }) => label.trim() && each.textContent.includes(label.trim()));
  const unmarked = (each) => !matches(each, `label, ${FIELDS}`) && (repeats(each) || (each === select.nextElementSibling && each.querySelector("input[autocomplete=off]")));
  return around ?? marked ?? beside.find(unmarked) ?? null;
}

// Returns the hidden select that a widget keeps its choice in, if there is one.
export function selectBehind(widget) {
  const near = [...inside(widget, "select"), ...lineage(widget).slice(0, 4).map((each) => each.previousElementSibling)];
  return near.find((each) => each?.localName === "select" && isStoodInFor(each) && widgetFor(each)?.contains(widget)) ?? null;
}

// Returns { kind, element, select }, or null. The kind is "select", "datalist", "listbox" or "combobox".
export function chooserOf(target) {
  const element = target.control ?? target;
  if (element.localName === "select") {
    const widget = isStoodInFor(element) && widgetFor(element);
    return widget ? { kind: "combobox", element: widget, select: element } : { kind: "select", element };
  }
  if (element.localName === "input" && element.list) return { kind: "datalist", element };
  if (matches(element, COMBOBOX)) return { kind: "combobox", element, select: selectBehind(element) };
  if (matches(element, "[role=listbox]")) return { kind: "listbox", element };
  // It may be a part of a widget, or the wrapper of one.
  const around = closestDrawn(element, COMBOBOX);
  if (around) return chooserOf(around);
  for (const selector of [COMBOBOX, "select, input[list]", "[role=listbox]"]) {
    const found = inside(element, selector);
    const outermost = found.filter((each) => !found.some((other) => other !== each && other.contains(each)));
    if (outermost.length) return outermost.length === 1 ? chooserOf(outermost[0]) : null;
  }
  const widget = lineage(element).slice(0, 4).find(selectBehind);
  return widget ? chooserOf(selectBehind(widget)) : null;
}
