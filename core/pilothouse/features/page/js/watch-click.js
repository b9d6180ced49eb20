// Watches a coming click: whether it reaches what was aimed at, and whether anything changes. A press
// that lands elsewhere is kept from the page. For a `double` click, a tracker finds the element as it
// is after the first one.

import { beforePress, isScriptless, nextFrame, pause } from "../../../browser/js/lib/activity.js";
import { matches } from "../../../browser/js/lib/dom.js";
import { closestDrawn, elementAt, hasRoom, isWithin } from "../../../browser/js/lib/usable.js";
import { isDisabled } from "./surfaces.js";
import { trackElement } from "./track-element.js";
import { watchChanges } from "./watch-changes.js";

const CLICKS = ["click", "auxclick", "contextmenu"];

// Says whether the browser itself acts on a click there, by following a link or sending a form.
function hasDefaultAction(element) {
  const control = closestDrawn(element, "a[href], button, input, label");
  if (control?.localName === "a") return !/^(#$|javascript:)/.test(control.getAttribute("href"));
  return /^(checkbox|radio)$/.test((control?.control ?? control)?.type) || Boolean(control?.form && control.type === "submit");
}

export default (aim, { double, isFrame }) => {
  const { target } = aim;
  const element = aim.place.receiver;
  const changes = watchChanges();
  const tracker = double ? trackElement(element) : null;
  const seen = {};
  let pressedAt = null;
  const rowOf = (each) => each?.closest("tr, li, article, [role=row], [role=listitem]")?.textContent;
  const row = rowOf(element);
  const stop = new AbortController();
  const note = (type, event) => {
    const reaches = (each) => each && aim.leadsTo(event, each);
    const pressedAgain = seen.click && type === "pointerdown";
    // A dialog may have cut this watch short, and then later events belong to another action.
    const late = seen.click && event.timeStamp - pressedAt.time > 2000;
    if (late || (seen.missed && type === "pointerdown") || (pressedAgain && (!tracker || seen.again))) return stop.abort();
    if (pressedAgain) {
      // The first click of a double one may put something else there, such as the next row.
      const now = tracker.find() ? tracker.element : null;
      seen.again = true;
      seen.stray = !(reaches(now) || reaches(element)) || rowOf(now) !== row;
    }
    if (type === "pointerdown" && !seen.pointerdown) seen.missed = !reaches(element);
    if (seen.stray || seen.missed) return false;
    if (reaches(element)) {
      seen[CLICKS.includes(type) ? "click" : type] = true;
      pressedAt ??= { x: event.clientX, y: event.clientY, time: event.timeStamp };
    }
  };
  beforePress(note, stop.signal);
  for (const type of CLICKS) element.addEventListener(type, () => (seen.arrival = true), { capture: true, signal: stop.signal });
  const [text, acts] = [element.textContent, hasDefaultAction(element)];

  // Says what became of an element whose press was followed by no click.
  const fate = () => {
    const under = elementAt(pressedAt.x, pressedAt.y, element.isConnected ? element : document);
    if (!element.isConnected) return under?.closest(element.localName)?.textContent === text ? "replaced" : "removed";
    if (isDisabled(element)) return "disabled";
    if (!hasRoom(element)) return "hidden";
    if (under && isWithin(under, element)) return "redrawn";
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return pressedAt.x >= left && pressedAt.x <= right && pressedAt.y >= top && pressedAt.y <= bottom ? "covered" : "moved";
  };
  const delivery = () => {
    if (isScriptless()) return "delivered"; // it was hit-tested, and no script can have got in the way
    if (seen.missed) return "missed";
    if (seen.stray) return "halved";
    if (seen.click) return "delivered";
    if (!seen.pointerdown) return isFrame ? "framed" : "swallowed";
    // Menus open on the press and cover their button, and their items act on the release and go.
    const opened = closestDrawn(target, "[aria-expanded]")?.ariaExpanded === "true" || target.localName === "select";
    const became = fate();
    return opened || (seen.pointerup && /removed|hidden/.test(became)) ? "delivered" : became;
  };
  return {
    async result() {
      const changed = !seen.missed && (await changes.end([["content"], 60])).includes("content");
      if (seen.missed) await changes.end([[], 0]);
      stop.abort();
      const report = {
        delivery: delivery(),
        changed,
        pressed: Boolean(seen.pointerdown),
        acts,
        focused: matches(target, ":focus-within"),
        intercepted: Boolean(seen.click && !seen.arrival),
        downloads: Boolean(element.closest("a[download]")),
      };
      // What the click leads to is asked for by the next frame. A background tab draws none.
      report.awaited = !seen.missed;
      if (report.awaited) await Promise.race([nextFrame(), pause(500)]);
      return report;
    },
  };
};
