// Watches a drag in one document, which holds its source, its target or both. It says where the
// pointer should be, and in the end what has become of the two.

import { animations, pageActivity, pause } from "../../../browser/js/lib/activity.js";
import { matches } from "../../../browser/js/lib/dom.js";
import { paneName } from "../../../browser/js/lib/panes.js";
import { clippersOf, isWithin, lineage, rectsOf } from "../../../browser/js/lib/usable.js";
import { appearanceOf, keyOf, missingFrom } from "./appearance.js";
import { areAlike, scrollAround, shownSiblings, textOf, track } from "./drag-item.js";

const QUIET_MS = 400;
const LONGEST_MS = 2000;
const SLACK = 24; // pixels by which a dropped element may snap away from the pointer
const PAST_MIDDLE = 3; // a list gives up a row's place once the pointer has crossed its middle
// Attributes that a press or a drag leaves behind on the target and on the source, whatever came of it.
const SIGNS_OF_A_DRAG = /^(draggable|tabindex|aria-(?!value).*)$/;
const SIGNS_OF_A_PRESS = /^(class|style|draggable|tabindex|aria-(?!value).*|data-(focus|hover|press|select|drag|active|state).*)$/;

const middleOf = ({ x, y, width, height }) => [x + width / 2, y + height / 2];
const attributesOf = (element, ignored) =>
  [...element.attributes].filter(({ name, value }) => value && !ignored.test(name)).map(({ name, value }) => name + value).sort().join();

// Returns the part of a box that is within the window and the panes around an element, or null.
function shownPart(box, element) {
  const edges = [new DOMRect(0, 0, innerWidth, innerHeight), ...clippersOf(element).map((each) => each.getBoundingClientRect())];
  const [x, y] = ["left", "top"].map((side) => Math.max(box[side], ...edges.map((edge) => edge[side])));
  const [right, bottom] = ["right", "bottom"].map((side) => Math.min(box[side], ...edges.map((edge) => edge[side])));
  return right > x && bottom > y ? new DOMRect(x, y, right - x, bottom - y) : null;
}

// Returns the area of an element in which to drop, if enough of it is in view.
function dropArea(element, position) {
  const whole = element.getBoundingClientRect();
  const box = position ? new DOMRect(whole.x + position[0] - 0.5, whole.y + position[1] - 0.5, 1, 1) : (rectsOf(element)[0] ?? whole);
  const shown = shownPart(box, element);
  const isEnough = (side) => shown[side] >= Math.min(box[side] - 1, 100);
  return shown && { area: shown, isWhole: isEnough("width") && isEnough("height") };
}

function reveal(element, position) {
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  for (const pane of position ? [...clippersOf(element), document.scrollingElement] : []) {
    const box = pane === document.scrollingElement ? new DOMRect(0, 0, innerWidth, innerHeight) : pane.getBoundingClientRect();
    const [{ x, y }, [left, top]] = [element.getBoundingClientRect(), middleOf(box)];
    if (!dropArea(element, position)) pane.scrollBy({ left: x + position[0] - left, top: y + position[1] - top, behavior: "instant" });
  }
}

// Says whether an element is a line that runs from one box to the other, as a wire in a diagram does.
function joins(line, ...boxes) {
  if (!(line instanceof SVGGeometryElement && matches(line, "path, line, polyline") && line.getTotalLength() > SLACK)) return false;
  const ends = [0, line.getTotalLength()].map((length) => line.getPointAtLength(length).matrixTransform(line.getScreenCTM()));
  const touches = ({ x, y }, box) => Math.max(box.left - x, x - box.right, box.top - y, y - box.bottom) < SLACK;
  return [ends, ends.toReversed()].some((each) => each.every((end, index) => touches(end, boxes[index])));
}

// Returns the innermost two elements of one kind of which one holds the source and one the target.
function counterparts(source, target) {
  const [ours, theirs] = [lineage(source), lineage(target)];
  for (const own of ours.filter((each) => !theirs.includes(each))) {
    const other = theirs.find((each) => !ours.includes(each) && areAlike(own, each));
    if (other) return { own, other: track(other) };
  }
  return null;
}

export default () => {
  const root = document.documentElement;
  const before = appearanceOf(root);
  const stop = new AbortController();
  const native = { began: false, accepted: false, dropped: false };
  const listen = (type, note) => addEventListener(type, (event) => setTimeout(() => note(event)), { capture: true, signal: stop.signal });
  listen("dragstart", (event) => (native.began ||= !event.defaultPrevented));
  listen("dragover", (event) => (native.accepted = event.defaultPrevented));
  listen("drop", () => (native.dropped = true));
  let [source, target, pair, spot] = [null, null, null, null];
  let [atRelease, hadMoved] = [before, false];
  const observer = new MutationObserver(() => (hadMoved ||= !!source?.card.movedRow()));
  observer.observe(root, { subtree: true, childList: true });
  const placeOf = (element, line) => middleOf(element.getBoundingClientRect()).map((at, axis) => at + scrollAround(line)[axis]);
  const targetNow = () => target && (target.tracked.find() ?? target.tracked.successor());

  // Says where the item is, in relation to the target, if the page has put it in another place.
  function whereabouts() {
    const item = source?.card.find();
    const row = item && (source.tracked.movedRow() ?? source.card.redrawnRow(item));
    if (!row) return null;
    const [goal, rows] = [targetNow(), shownSiblings(row)];
    const [at, goalAt] = [rows.indexOf(row), goal ? rows.findIndex((each) => each !== row && isWithin(goal, each)) : -1];
    const holders = [goal, pair?.other.find()].filter((each) => each && each !== row);
    const isNewParent = row.parentNode !== source.card.line.find(({ element, text }) => element === row || text === textOf(row))?.parent;
    let relation = "elsewhere";
    if (goalAt >= 0 && Math.abs(at - goalAt) === 1) relation = at < goalAt ? "before" : "after";
    else if (holders.some((each) => isWithin(row, each))) relation = "inside";
    else if (goalAt >= 0) relation = isNewParent && item === source.card.line[0].element ? "same list" : "wrong";
    else if (pair || goal?.localName === row.parentElement?.localName) relation = "wrong";
    return { relation, index: at + 1, count: rows.length, parent: paneName(row.parentElement ?? row) };
  }

  // Says how far the page has moved the source by coordinates, and how far from the drop that is.
  function shift() {
    if (!source?.element.isConnected || !source.tracked.isShifted()) return null;
    const by = placeOf(source.element, source.line).map((at, axis) => Math.round(at - source.place[axis]));
    if (by.every((each) => Math.abs(each) < 2)) return null;
    const [box, goal] = [source.element.getBoundingClientRect(), targetNow()];
    const areas = spot ? [new DOMRect(...pointNow(), 0, 0)] : [];
    if (spot && goal && !target.position && !isWithin(source.element, goal)) areas.push(goal.getBoundingClientRect());
    const gap = (area, axis) => (axis ? Math.max(area.top - box.bottom, box.top - area.bottom) : Math.max(area.left - box.right, box.left - area.right));
    // A handle moves along one axis only.
    const miss = Math.min(...areas.map((area) => Math.max(0, ...[0, 1].filter((axis) => Math.abs(by[axis]) >= 2).map((axis) => gap(area, axis)))));
    return { by, miss: areas.length && miss > SLACK ? Math.round(miss) : 0 };
  }

  function sliderValue() {
    const slider = source?.element.closest("[aria-valuenow], input[type=range]") ?? source?.element.querySelector("[aria-valuenow], input[type=range]");
    return slider && (slider.getAttribute("aria-valuetext") ?? slider.getAttribute("aria-valuenow") ?? slider.value).slice(0, 80);
  }

  // A row makes way for the item, so the pointer keeps to the place that it had. It follows any
  // other target, which may have moved as the item left.
  function pointNow() {
    const area = !spot.isRow && target.element.isConnected && dropArea(target.element, target.position)?.area;
    return area ? middleOf(area) : spot.point.map((at, axis) => at + spot.scroll[axis] - scrollAround(target.line)[axis]);
  }

  return {
    setSource(element) {
      const line = lineage(element);
      // A handle has no text, so it is the row around it that can be recognised when it is drawn anew.
      const card = line.slice(0, 4).find((each) => /[\p{L}\p{N}]/u.test(each.textContent) && !matches(each, "body, html")) ?? element;
      source = { element, line, tracked: track(element), card: track(card), place: placeOf(element, line) };
      Object.assign(source, { attributes: attributesOf(element, SIGNS_OF_A_PRESS), value: sliderValue(), scroll: [element.scrollLeft, element.scrollTop] });
    },

    setTarget(element) {
      target = { element, line: lineage(element), tracked: track(element), look: keyOf(appearanceOf(element)) };
      target.attributes = attributesOf(element, SIGNS_OF_A_DRAG);
      pair = source && counterparts(source.element, element);
    },

    // Returns what is needed to plan the drag, before it begins.
    plan(position) {
      target.position = position;
      const { width, height } = target.element.getBoundingClientRect();
      const found = dropArea(target.element, position);
      return { size: [width, height], point: middleOf(found?.area ?? target.element.getBoundingClientRect()), isInView: !!found?.isWhole };
    },

    // The browser's own drags, and sliders, begin without a long press.
    beginsAtOnce: () => source.line.some((each) => matches(each, "[draggable=true], [role=slider], input[type=range]")),

    // Scrolls to the target if need be, and says whether it did.
    revealTarget() {
      const element = targetNow();
      if (!element) return false;
      Object.assign(target, { element, line: lineage(element) });
      if (dropArea(element, target.position)?.isWhole) return false;
      reveal(element, target.position);
      return true;
    },

    // Chooses the point at which to drop, and returns it with the area around it, or null.
    chooseSpot() {
      const area = target.element.checkVisibility({ visibilityProperty: true }) && dropArea(target.element, target.position)?.area;
      if (!area) return null;
      const isSibling = !!source && source.element.parentNode === target.element.parentNode;
      const from = source ? source.place.map((at, axis) => at - scrollAround(source.line)[axis]) : [];
      const isInList = pair && !target.position && pair.own.parentNode === pair.other.line[0].parent;
      const point = middleOf(area).map((at, axis) => (isInList && Math.abs(at - from[axis]) > SLACK / 2 ? at + Math.sign(at - from[axis]) * PAST_MIDDLE : at));
      spot = { point, scroll: scrollAround(target.line), isRow: !!pair || isSibling };
      return { point, size: [area.width, area.height] };
    },

    progress() {
      const relation = whereabouts()?.relation;
      const hasArrived = ["before", "after", "inside"].includes(relation);
      return { point: spot && pointNow(), hasArrived, isAccepted: native.accepted && !relation, isNative: native.began };
    },

    beforeRelease() {
      atRelease = appearanceOf(root);
    },

    // Waits until the page has looked the same for a while. An item may glide to its place, or back.
    async comeToRest() {
      const began = performance.now();
      const isGliding = () => animations().some((each) => each.playState === "running" && each.effect?.getComputedTiming().endTime < LONGEST_MS);
      let [look, since] = ["", began];
      while (performance.now() < began + LONGEST_MS && (performance.now() < since + QUIET_MS || pageActivity().timers)) {
        const now = keyOf(appearanceOf(root));
        if (now !== look || isGliding()) [look, since] = [now, performance.now()];
        await pause(60);
      }
    },

    report() {
      const [now, goal] = [appearanceOf(root), targetNow()];
      // A clock has been counting during the drag too.
      const ticking = new Set(missingFrom(before, atRelease).filter(({ text }) => /\d/.test(text)).map(({ element }) => element));
      const withoutDigits = (text) => text.replace(/\d+/g, "");
      const earlier = new Map(before.map(({ element, text }) => [element, withoutDigits(text)]));
      const counts = ({ element }) => !(ticking.has(element) && earlier.get(element) === withoutDigits(now.find((each) => each.element === element)?.text ?? ""));
      const [added, removed] = [missingFrom(before, now).filter(counts), missingFrom(now, before).filter(counts)];
      const value = sliderValue();
      const isSame = source && source.attributes === attributesOf(source.element, SIGNS_OF_A_PRESS) && `${source.scroll}` === `${[source.element.scrollLeft, source.element.scrollTop]}`;
      return {
        native_began: native.began,
        dropped: native.dropped,
        place: whereabouts(),
        shift: shift(),
        value: source && value !== source.value ? value : null,
        is_gone: !!source && !source.card.find(),
        went_back: hadMoved,
        is_list: !!pair,
        target_changed: !!target && (!goal || keyOf(appearanceOf(goal)) !== target.look),
        is_joined: !!(source && goal) && !isWithin(source.element, goal) && added.some(({ element }) => joins(element, source.element.getBoundingClientRect(), goal.getBoundingClientRect())),
        marked: (!!source && !isSame) || (!!goal && attributesOf(goal, SIGNS_OF_A_DRAG) !== target.attributes),
        page_changed: added.length + removed.length > 0,
        new_texts: added.map(({ text }) => text.slice(0, 300)).filter((text) => text).slice(0, 20),
        has_canvas: [source, target].some((each) => each && (matches(each.element, "canvas, iframe") || each.element.querySelector("canvas"))),
      };
    },

    stop() {
      stop.abort();
      observer.disconnect();
    },
  };
};
