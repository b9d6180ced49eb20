// Follows an element through a drag, in which the page may move it, or draw it anew elsewhere.

import { elementsIn, findAll, matches, parentOf } from "../../../browser/js/lib/dom.js";
import { lineage } from "../../../browser/js/lib/usable.js";
import { geometryOf, isShown } from "./appearance.js";

export const textOf = (element) => element.textContent.replace(/\s+/g, " ").trim();
export const shownSiblings = (element) => elementsIn(element.parentNode).filter((each) => each === element || isShown(each));
const pathOf = (element) => lineage(element).slice(0, -2).map((each) => elementsIn(each.parentNode).indexOf(each));
const isInFlow = (element) => element instanceof HTMLElement && !/absolute|fixed/.test(getComputedStyle(element).position);

// Returns how far the panes around an element have scrolled in all.
export const scrollAround = (line) =>
  line.slice(1).reduce(([x, y], each) => [x + each.scrollLeft, y + each.scrollTop], [0, 0]);

// Says whether two elements are of one kind, as the rows of a list or the columns of a board are.
export function areAlike(one, other) {
  const share = (name) => one.getAttribute(name) && one.getAttribute(name) === other.getAttribute(name);
  return one.localName === other.localName && (matches(one, "li, tr") || ["class", "role", "draggable"].some(share));
}

export function track(element) {
  const line = lineage(element).map((each) => ({
    element: each,
    parent: each.parentNode,
    siblings: elementsIn(each.parentNode),
    geometry: geometryOf(each),
    text: textOf(each),
  }));
  const [path, text] = [pathOf(element).join(), textOf(element)];
  const hasText = (each) => each.localName === element.localName && textOf(each) === text;
  const lookAlikes = new Set(findAll(document, element.localName).filter(hasText));
  const twin = () => text && findAll(document, element.localName).find((each) => !lookAlikes.has(each) && hasText(each) && isShown(each));
  const hasMoved = ({ element, parent, siblings }) => {
    if (element.parentNode !== parent) return true;
    // Among elements that are placed by coordinates, the order only says which is on top.
    const stayed = new Set(siblings.filter((each) => each.parentNode === parent));
    const now = elementsIn(parent).filter((each) => stayed.has(each));
    return isInFlow(element) && [...stayed].indexOf(element) !== now.indexOf(element);
  };
  return {
    line,

    // Returns the element, or the one around it, that the page has put in another place.
    movedRow: () => (element.isConnected && line.slice(0, -2).find(hasMoved)?.element) || null,

    // Returns what stands for the element now, or null if nothing shows it.
    find() {
      const isThere = element.isConnected && element.checkVisibility();
      if (isThere && (textOf(element) === text || this.movedRow())) return element;
      const byId = !element.isConnected && element.id && document.getElementById(element.id);
      return byId || twin() || (isThere ? element : null);
    },

    // Returns what has been drawn in the element's place.
    successor: () => path.split(",").reduceRight((parent, index) => parent && elementsIn(parent)[index], document.body) ?? null,

    // Returns the largest element around `now` that is still what it was, if `now` is in another place.
    redrawnRow(now) {
      if (now === element || pathOf(now).join() === path) return null;
      let [row, level] = [now, 1];
      while (parentOf(row) && textOf(parentOf(row)) === line[level]?.text && parentOf(row) !== line[level].element) {
        [row, level] = [parentOf(row), level + 1];
      }
      return row;
    },

    isShifted: () => line.some((each) => each.geometry !== geometryOf(each.element)),
  };
}
