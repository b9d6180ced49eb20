// Finds the panes that a person would scroll, and moves them.

import { contains, elementsInOrder, findAll, matches, parentOf, shadowOf } from "../../../browser/js/lib/dom.js";
import { FRAMES, isPane, pagePane, paneName, panesAround, rangeOf, roomOf } from "../../../browser/js/lib/panes.js";
import { isWithin } from "../../../browser/js/lib/usable.js";

const GRID = 12;
const MODALS = "dialog:modal, [aria-modal=true]";
const MENUS = ":popover-open, [role=menu], [role=listbox]";

const areaOf = (element) => element.offsetWidth * element.offsetHeight;

function elementAt(x, y, root) {
  const hit = root.elementFromPoint(x, y);
  return hit && shadowOf(hit) && shadowOf(hit) !== root ? (elementAt(x, y, shadowOf(hit)) ?? hit) : hit;
}

// Lists points that are spread over the part of a box that is in the window.
function pointsIn({ left, top, right, bottom }) {
  const spread = (from, to) => (from < to ? Array.from({ length: GRID }, (_, at) => from + ((at + 0.5) / GRID) * (to - from)) : []);
  const rows = spread(Math.max(top, 0), Math.min(bottom, innerHeight));
  return spread(Math.max(left, 0), Math.min(right, innerWidth)).flatMap((x) => rows.map((y) => [x, y]));
}

// Lists what is in front at each of the points of an element that nothing else covers.
const hitsOn = (element) =>
  pointsIn(element.getBoundingClientRect())
    .map((point) => elementAt(...point, element.getRootNode()))
    .filter((hit) => isWithin(hit, element));

// A menu that has popped up lies over other content. One that is part of the layout does not.
function hasPoppedUp(menu) {
  if (matches(menu, ":popover-open")) return true;
  let layer = menu;
  while (layer && !/absolute|fixed/.test(getComputedStyle(layer).position)) layer = parentOf(layer);
  if (!layer || layer.offsetHeight > innerHeight * 0.8) return false; // a side bar
  const opener = findAll(document, "[aria-expanded=true]:is([aria-haspopup], [role=combobox])").find((each) => !isWithin(each, layer));
  if (opener || (contains(layer, document.activeElement) && getComputedStyle(layer).position === "absolute")) return true;
  return pointsIn(menu.getBoundingClientRect()).some((point) => {
    const stack = document.elementsFromPoint(...point);
    const beneath = stack.slice(stack.findLastIndex((each) => isWithin(each, layer)) + 1);
    return beneath.some((each) => !isWithin(menu, each) && each.textContent.trim());
  });
}

// Returns the open menu that scrolls, or else the modal dialog, that is in front of the page.
function frontLayer(vertical) {
  const shown = (selector) => findAll(document, selector).filter((each) => each.checkVisibility({ opacityProperty: true }) && hitsOn(each).length);
  const ownPane = (hit, menu) => panesAround(hit, vertical).some((pane) => isWithin(pane, menu) || pane === parentOf(menu));
  const menu = shown(MENUS).findLast((each) => hasPoppedUp(each) && hitsOn(each).some((hit) => ownPane(hit, each)));
  const inFront = (each) => hitsOn(each).length;
  // Cookie banners claim to be modal too, but leave the middle of the window free.
  const middle = elementAt(innerWidth / 2, innerHeight / 2, document);
  const blocks = (each) => isWithin(middle, each) || !middle || !panesAround(middle, vertical).length;
  return menu ?? shown(MODALS).filter(blocks).sort((a, b) => inFront(a) - inFront(b)).at(-1);
}

// Maps each pane or frame to the share of the points at which the wheel would reach it first.
function sharesOf(hits, vertical) {
  const shares = new Map();
  for (const hit of hits) {
    const pane = matches(hit, FRAMES) ? hit : panesAround(hit, vertical)[0];
    if (pane) shares.set(pane, (shares.get(pane) ?? 0) + 1 / hits.length);
  }
  return [...shares].sort((a, b) => b[1] - a[1]);
}

const withOuter = (pane, vertical) => [...new Set([pane, ...panesAround(pane, vertical)])];

// Each of these three returns the panes and frames to try, in order, and those to mention.
function inElement(element, vertical) {
  if (matches(element, "html, body")) return { order: [isPane(element, vertical) ? element : pagePane()] };
  if (matches(element, FRAMES) || isPane(element, vertical)) return { order: [element] };
  const inner = [...elementsInOrder(shadowOf(element) ?? element), ...elementsInOrder(element)]
    .filter((each) => isPane(each, vertical) || matches(each, FRAMES))
    .sort((a, b) => areaOf(b) - areaOf(a));
  const outer = panesAround(element, vertical).filter((pane) => pane !== pagePane());
  return { order: [element, ...inner.slice(0, 1), ...(inner.length ? [] : outer.slice(0, 1))] };
}

function inLayer(layer, vertical) {
  const { top, bottom, left, right } = layer.getBoundingClientRect();
  const fits = vertical ? top >= 0 && bottom <= innerHeight : left >= 0 && right <= innerWidth;
  const panes = sharesOf(hitsOn(layer), vertical).flatMap(([pane]) => withOuter(pane, vertical));
  const isOwn = (pane) => pane !== pagePane() && (isWithin(pane, layer) || pane === parentOf(layer));
  return { order: [...new Set(panes)].filter((pane) => isOwn(pane) || !fits), layer: matches(layer, MODALS) ? "dialog" : "menu" };
}

function inWindow(vertical) {
  const page = pagePane();
  const hits = pointsIn(new DOMRect(0, 0, innerWidth, innerHeight)).map((point) => elementAt(...point, document));
  const shares = sharesOf(hits.filter((hit) => hit), vertical);
  const panes = shares.filter(([pane]) => pane !== page);
  // A banner or an advert in a frame is not the content.
  const [main, share] = panes.find(([pane, share]) => !matches(pane, FRAMES) || share > 0.05) ?? [];
  const isLocked = [document.documentElement, document.body].some(
    (each) => each && /hidden|clip/.test(getComputedStyle(each)[vertical ? "overflowY" : "overflowX"]),
  );
  const isCovered = !shares.some(([pane]) => panesAround(pane, vertical).includes(page));
  const range = isLocked || isCovered ? 0 : rangeOf(page, vertical);
  const isShort = range < (vertical ? innerHeight : innerWidth) / 4;
  let order = [page];
  if (main && (range < 2 || share > (isShort ? 0.25 : 0.75))) {
    const behind = matches(main, FRAMES) && range < 2 ? panes.map(([pane]) => pane).find((pane) => !matches(pane, FRAMES)) : null;
    order = withOuter(main, vertical).filter((pane) => pane !== page || range);
    // The frame may have nothing to scroll.
    return { order, fallback: behind ?? page, others: panes };
  }
  if (share > 0.5) order = [page, main];
  return { order, others: panes };
}

// With `whole`, `subject` is the root, and it is what lies in front that counts.
export default (subject, { x, y, whole }) => {
  const [vertical, sign] = [x === 0, x + y];
  const layer = whole && frontLayer(vertical);
  const found = layer ? inLayer(layer, vertical) : whole ? inWindow(vertical) : inElement(subject, vertical);
  const panes = [...found.order, ...(found.fallback ? [found.fallback] : [])];
  const starts = panes.map((pane) => [pane.scrollLeft, pane.scrollTop]);
  const hasRoom = (pane) => roomOf(pane, vertical, sign) > 0;
  return {
    panes,

    describe: () => ({
      frames: found.order.map((pane) => matches(pane, FRAMES)),
      canMove: found.order.map(hasRoom),
      hasFallback: !!found.fallback,
      layer: found.layer ?? null,
      others: (found.others ?? []).map(([pane]) => pane).filter((pane) => !panes.includes(pane) && hasRoom(pane)).slice(0, 3).map(paneName),
    }),

    scroll(index) {
      panes[index].scrollBy({ left: x, top: y, behavior: "instant" });
      return this.measure(index);
    },

    measure(index) {
      const pane = panes[index];
      return {
        name: paneName(pane),
        x: pane.scrollLeft,
        y: pane.scrollTop,
        moved: Math.abs(vertical ? pane.scrollTop - starts[index][1] : pane.scrollLeft - starts[index][0]),
        room: roomOf(pane, vertical, sign),
        scrolls: rangeOf(pane, vertical) > 1 && (pane === pagePane() || getComputedStyle(pane).overflow !== "visible"),
      };
    },
  };
};
