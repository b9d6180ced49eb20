// Finds the points at which the mouse reaches an element, and scrolls to it if there is none.

import { animations, isAtRest, nextFrame, pause } from "../../../browser/js/lib/activity.js";
import { matches, seenFromWindow, shortText } from "../../../browser/js/lib/dom.js";
import { clippersOf, closestDrawn, elementAt, hasRoom, isOutsideWindow, isRendered, isWithin } from "../../../browser/js/lib/usable.js";
import { coverName, obstacleOf } from "./obstacles.js";
import { CONTROLS, isDisabled, surfacesOf } from "./surfaces.js";

const SPOTS = [0.5, 0.15, 0.85, 0.04, 0.96];
const ALIGNMENTS = ["center", "end", "start"]; // a sticky bar may cover any one of these
const MOST_RECTS = 8;
const FRAMES = "iframe, frame, object, embed";

function overlap(one, other) {
  const [x, y] = [Math.max(one.left, other.left), Math.max(one.top, other.top)];
  const [width, height] = [Math.min(one.right, other.right) - x, Math.min(one.bottom, other.bottom) - y];
  return width >= 1 && height >= 1 ? new DOMRect(x, y, width, height) : null;
}

// With a pinch zoom, or on a phone, only a part of the window is on the screen.
function screenRect() {
  const { offsetLeft, offsetTop, width, height } = visualViewport;
  return window === top ? new DOMRect(offsetLeft, offsetTop, width, height) : new DOMRect(0, 0, innerWidth, innerHeight);
}

function* pointsOn({ element, rects }) {
  if (element instanceof SVGGeometryElement && isRendered(element) && getComputedStyle(element).fill === "none") {
    for (const part of SPOTS) {
      const { x, y } = element.getPointAtLength(element.getTotalLength() * part).matrixTransform(element.getScreenCTM());
      yield [x, y];
    }
  }
  const edges = [screenRect(), ...clippersOf(element).map((each) => each.getBoundingClientRect())];
  const shown = rects().map((rect) => edges.reduce((rest, edge) => rest && overlap(rest, edge), rect));
  for (const rect of shown.filter(Boolean).slice(0, MOST_RECTS)) {
    for (const down of SPOTS) {
      for (const across of SPOTS) yield [rect.x + rect.width * across, rect.y + rect.height * down];
    }
  }
}

function pointAt(element, [x, y]) {
  const box = element.getBoundingClientRect();
  return [box.x + x, box.y + y];
}

function scrollTo(element, block, position) {
  element.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
  if (block === "center") element.scrollIntoView({ block, inline: "center", behavior: "instant" });
  for (const pane of position ? [...clippersOf(element), window] : []) {
    const [[x, y], box] = [pointAt(element, position), pane === window ? screenRect() : pane.getBoundingClientRect()];
    const beyond = (at, start, size) => (at < start || at >= start + size ? at - start - size / 2 : 0);
    pane.scrollBy({ left: beyond(x, box.x, box.width), top: beyond(y, box.y, box.height), behavior: "instant" });
  }
}

// Returns the link or other control inside a receiver that would take a click on `hit` for itself.
function innerControl(hit, receiver, target) {
  const control = closestDrawn(hit, CONTROLS);
  return control && control !== receiver && control !== target && isWithin(control, receiver) ? control : null;
}

// Says whether an inner control is what the receiver stands for: a component's own, or all its text.
function isAllOf(inner, receiver) {
  const text = shortText(inner, 200);
  return inner.getRootNode() !== receiver.getRootNode() || (text !== "" && text === shortText(receiver, 200));
}

// Lists the places on a surface that reach the target. Those on an inner control come only if there
// is no other, or if that control is all that the target shows.
function placesOn(surface, target, position) {
  const [free, taken] = [[], []];
  let miss = null;
  for (const point of position ? [pointAt(target, position)] : pointsOn(surface)) {
    const hit = elementAt(...point, target);
    const receiver = hit && surface.receiverOf(hit);
    if (!receiver) {
      miss ??= hit;
      continue;
    }
    const inner = innerControl(hit, receiver, target);
    (inner && (surface.via || !isAllOf(inner, receiver)) ? taken : free).push({ point, hit, receiver, inner });
    if (free.length && window === top) break; // in a frame, the pages around it may cover some
  }
  return { places: free.length || surface.via ? free : taken, miss };
}

const movesForEver = (element) =>
  animations().some(({ effect }) => effect?.target && effect.getComputedTiming().endTime === Infinity && isWithin(element, effect.target));

// `position` is a point within the target's box, or null. With `hovers`, it may be disabled.
export default (target, { position, hovers }) => ({
  target,
  place: null, // the best of those that were last found

  // Returns { points, ... }, or { obstacle, ... }. `align` first scrolls in one of several ways.
  async take(align) {
    const boxNow = () => JSON.stringify((this.place?.receiver ?? target).getBoundingClientRect());
    const atRest = isAtRest();
    let found = this.look(align);
    let moving = false;
    if (!atRest && !found.obstacle && !found.scrolled && !movesForEver(target)) {
      const before = boxNow();
      await Promise.race([nextFrame(), pause(100)]);
      moving = boxNow() !== before;
      found = this.look(null);
    }
    return { ...found, moving, size: [innerWidth, innerHeight], offset: [screenRect().x, screenRect().y] };
  },

  look(align) {
    if (!target.isConnected) return { obstacle: "detached" };
    if (!hovers && isDisabled(target)) return { obstacle: "disabled" };
    const surfaces = surfacesOf(target).filter((each) => !position || each.element === target);
    // A disabled button often lets the mouse through, so that its wrapper can show a hint.
    if (hovers && getComputedStyle(target).pointerEvents === "none" && surfaces[0]) {
      surfaces.push({ ...surfaces[0], receiverOf: (hit) => (isWithin(target, hit) ? hit : null) });
    }
    const { width, height } = target.getBoundingClientRect();
    if (position && surfaces.length && (position[0] >= width || position[1] >= height)) {
      return { obstacle: "beyond", box: [Math.round(width), Math.round(height)] };
    }
    const drawn = surfaces.filter(({ element }) => hasRoom(element) || element instanceof SVGGeometryElement);
    let cover = null;
    for (const block of align === null ? [null, ...ALIGNMENTS] : [ALIGNMENTS[align % ALIGNMENTS.length]]) {
      for (const surface of drawn) {
        if (block) scrollTo(surface.element, block, position);
        const { places, miss } = placesOn(surface, target, position);
        cover ??= block && miss;
        if (!places.length) continue;
        const [{ hit, inner }] = places;
        this.place = places[0];
        return {
          points: places.map(({ point }) => point),
          scrolled: Boolean(block),
          cover: surface.via === "cover" ? coverName(hit, target) : "",
          hasInner: Boolean(inner),
          isFrame: matches(hit, FRAMES),
        };
      }
    }
    if (drawn.length) return obstacleOf(drawn[0].element, cover);
    return { obstacle: isRendered(target) && width > 0 && isOutsideWindow(target) ? "outside" : "hidden" };
  },

  // Says whether an event that the window hears is on its way to an element.
  leadsTo(event, element) {
    const outside = seenFromWindow(element);
    if (!event.composedPath().includes(outside)) return false;
    const hit = outside === element ? element : elementAt(event.clientX, event.clientY, element);
    return Boolean(hit) && isWithin(hit, element);
  },

  // Begins to note whether the mouse comes. It may bring up something that then covers the element.
  expectMouse() {
    const { receiver } = this.place;
    this.wasEntered = false;
    addEventListener("pointermove", (event) => (this.wasEntered = this.leadsTo(event, receiver)), { capture: true, once: true });
  },

  hasMouse() {
    // Without a doctype, a bare :hover matches only links.
    return this.wasEntered || matches(this.place.hit, FRAMES) || matches(this.place.receiver, ":is(*):hover, :not(a):hover");
  },
});

// Returns the control inside an element that lies at a position in its box, or else the element.
export function controlAt(element, position) {
  if (!elementAt(...pointAt(element, position), element)) scrollTo(element, "center", position);
  const hit = elementAt(...pointAt(element, position), element);
  return (hit && innerControl(hit, element, element)) ?? element;
}
