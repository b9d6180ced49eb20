// Picks the part of a document that a reading needs, so that its cost does not grow with the page.

import { childrenOf, matches, parentOf, slotOf } from "./element-style.js";

const SMALL = 60; // elements
const NEIGHBOURS = 2;
const DIALOGS = "dialog, [role=dialog i], [role=alertdialog i], [popover]";
const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading i]";

const drawnIn = (element) => slotOf(element) ?? parentOf(element);
const comesBefore = (one, other) => Node.prototype.compareDocumentPosition.call(one, other) & Node.DOCUMENT_POSITION_FOLLOWING;
export const hasMoreThan = (count, element) => Boolean(Element.prototype.getElementsByTagName.call(element, "*")[count]);

// Searching a large document takes longer than reading a part, so the result is kept while it holds.
let landmarks = null;
const addsOrRemoves = ({ type, addedNodes, removedNodes }) => type === "attributes" || [...addedNodes, ...removedNodes].some((node) => node instanceof Element);
const forgetIfChanged = (records) => records.some(addsOrRemoves) && ((landmarks = null), observer.disconnect());
const observer = new MutationObserver(forgetIfChanged);

// Returns the document's { headings, dialogs }.
function findLandmarks() {
  forgetIfChanged(observer.takeRecords());
  if (landmarks) return landmarks;
  const found = [...Document.prototype.querySelectorAll.call(document, `${HEADINGS}, ${DIALOGS}`)];
  observer.observe(document, { subtree: true, childList: true, attributeFilter: ["role", "popover"] });
  return (landmarks = { headings: found.filter((each) => matches(each, HEADINGS)), dialogs: found.filter((each) => matches(each, DIALOGS)) });
}

const openDialogs = () => findLandmarks().dialogs.filter((each) => matches(each, "dialog[open], :popover-open, :not(dialog, [popover])"));

// Returns the outermost element around this one that has no more than `count` elements in it.
export function surroundings(element, count = SMALL) {
  for (let outer = drawnIn(element); outer && !hasMoreThan(count, outer); outer = drawnIn(outer)) element = outer;
  return element;
}

// Lists the headings that say what a place is about: the last before it, and the next.
function headingsAt(element, headings) {
  while (element.getRootNode().host) element = element.getRootNode().host;
  let [low, high] = [0, headings.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (comesBefore(headings[middle], element)) low = middle + 1;
    else high = middle;
  }
  return [headings[low - 1], headings[low]];
}

// Lists the nodes beside an element, up to the first large one.
function neighboursOf(element) {
  return ["previousSibling", "nextSibling"].flatMap((side) => {
    const found = [];
    for (let [node, left] = [element[side], NEIGHBOURS]; node && left; node = node[side]) {
      if (node instanceof Element && (left--, hasMoreThan(SMALL, node))) break;
      if (node instanceof Element || node instanceof Text) found.push(node);
    }
    return found;
  });
}

// Lists the parts of the row around an element. A grid with pinned columns draws each row in several.
function partsOfRow(element) {
  const closest = (inner, selector) => inner && Element.prototype.closest.call(inner, selector);
  const row = closest(element, "[role=row i][aria-rowindex], tr[aria-rowindex]");
  const grid = closest(row, "[role=grid i], [role=treegrid i], [role=table i]");
  return grid ? [...grid.querySelectorAll(`[aria-rowindex="${CSS.escape(row.getAttribute("aria-rowindex"))}"]`)] : [];
}

// Describes a part that has each of `wanted` in full, with what is beside it and the way down to
// it. It also has the headings around each of `places`, and any dialog, which may block the rest.
//   children  picks the children to read of an element
//   whole     the nodes that are read with all that they hold
//   cut       the elements of which only some children are read
export function partWith(wanted, places = wanted) {
  const { headings } = findLandmarks();
  const titles = headings.filter((each) => matches(each, "h1, [aria-level='1']")).slice(0, 10);
  const around = [...openDialogs(), ...titles, ...places.flatMap((each) => headingsAt(each, headings))];
  const chosen = new Set([...wanted.map((each) => surroundings(each)), ...wanted.flatMap(partsOfRow), ...around.filter(Boolean)]);
  for (const each of wanted) neighboursOf(surroundings(each)).forEach((node) => chosen.add(node));
  const [whole, cut] = [[], new Map()];
  for (const node of chosen) {
    const path = [node];
    for (let outer = node instanceof Text ? (node.assignedSlot ?? parentOf(node)) : drawnIn(node); outer; outer = drawnIn(outer)) path.push(outer);
    if (path.some((outer, index) => index && chosen.has(outer))) continue;
    whole.push(node);
    path.slice(1).forEach((outer, index) => cut.set(outer, (cut.get(outer) ?? new Set()).add(path[index])));
  }
  const children = (element) => (cut.has(element) ? [...cut.get(element)].sort((one, other) => (comesBefore(one, other) ? -1 : 1)) : childrenOf(element));
  return { children, whole, cut: [...cut.keys()] };
}

// Describes the part that a document's first `count` nodes make up, with any dialog further on.
export function beginning(count) {
  const part = { whole: [], cut: [], isBeginning: true };
  const [aroundDialogs, inDialogs] = [new Set(), new Set(openDialogs())];
  for (const dialog of inDialogs) {
    for (let outer = dialog; outer; outer = parentOf(outer)) aroundDialogs.add(outer);
  }
  part.children = (element) => {
    const children = childrenOf(element);
    if (!inDialogs.has(element)) return childrenWithinCount(element, children);
    children.forEach((child) => inDialogs.add(child));
    return children;
  };
  function* childrenWithinCount(element, children) {
    for (const child of children) {
      if (count-- > 0 || aroundDialogs.has(child)) yield child;
      else if (part.cut.at(-1) !== element) part.cut.push(element);
    }
  }
  return part;
}
