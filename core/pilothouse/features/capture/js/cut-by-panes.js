// Finds what scrolling panes keep out of a picture.

import { elementsInOrder, shadowOf } from "../../../browser/js/lib/dom.js";
import { isPane, pagePane, paneName, panesAround, rangeOf } from "../../../browser/js/lib/panes.js";

const LEAST_PIXELS = 20;
const LEAST_SHARE = 0.1; // of the picture or the window, so that a text area or a small list is not named

const areaOf = (element) => element.clientWidth * element.clientHeight;

// Returns the pane that hides the most of `subject`, as { pane, pixels, vertical }, or null.
// The page itself counts only in a frame, since a picture of the top page takes in all of it.
export default (subject, leastArea) => {
  const least = leastArea ?? LEAST_SHARE * Math.min(areaOf(subject) || Infinity, innerWidth * innerHeight);
  const inside = [subject, ...elementsInOrder(subject), ...(shadowOf(subject) ? elementsInOrder(shadowOf(subject)) : [])];
  const box = subject.getBoundingClientRect();
  const isRoot = subject === document.documentElement;
  const cuts = [true, false].flatMap((vertical) => {
    const own = inside.filter((each) => isPane(each, vertical) && areaOf(each) >= least && each.checkVisibility());
    if (isRoot && window !== top && innerWidth * innerHeight >= least) own.push(pagePane());
    const around = isRoot ? [] : panesAround(subject, vertical).filter((pane) => pane !== subject && (pane !== pagePane() || window !== top));
    return [
      ...own.map((pane) => ({ pane, vertical, pixels: rangeOf(pane, vertical) })),
      ...around.map((pane) => ({ pane, vertical, pixels: vertical ? box.height - pane.clientHeight : box.width - pane.clientWidth })),
    ];
  });
  const [cut] = cuts.filter(({ pixels }) => pixels >= LEAST_PIXELS).sort((a, b) => b.pixels - a.pixels);
  return cut ? { pane: paneName(cut.pane), pixels: Math.round(cut.pixels), vertical: cut.vertical } : null;
};
