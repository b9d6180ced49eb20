// Watches a coming click: whether it reaches the element, and whether anything changes. For a
// `double` click, a tracker finds the element as it is after the first one. If `guarded`, a press
// that lands elsewhere is kept from the page.

import { activityMonitor } from "../../../browser/js/lib/activity.js";
import { trackElement } from "./track-element.js";
import { watchChanges } from "./watch-changes.js";

export default ({ element }, { double, guarded }) => {
  const changes = watchChanges();
  const tracker = double ? trackElement(element) : null;
  const monitor = activityMonitor();
  const seen = {};
  let pressedAt = null;
  const rowOf = (each) => each?.closest("tr, li, article, [role=row], [role=listitem]")?.textContent;
  const row = rowOf(element);
  const end = () => {
    stop.abort();
    if (monitor.listener === note) monitor.listener = null;
  };
  let last = null; // an event comes here twice: from the monitor, and from the listeners below
  const note = (event) => {
    if (event === last) return;
    last = event;
    const path = event.composedPath();
    const pressedAgain = seen.click && event.type === "pointerdown";
    // A dialog may have cut this watch short, and then later events belong to another action.
    const late = seen.click && event.timeStamp - pressedAt.time > 2000;
    if (late || (seen.missed && event.type === "pointerdown") || (pressedAgain && (!tracker || seen.again))) return end();
    if (pressedAgain) {
      // The first click of a double one may put something else there, such as the next row.
      const now = tracker.find() ? tracker.element : null;
      seen.again = true;
      seen.stray = !(path.includes(now) || path.includes(element)) || rowOf(now) !== row;
    }
    if (guarded && event.type === "pointerdown" && !seen.pointerdown) seen.missed = !path.includes(element);
    if (seen.stray || seen.missed) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (path.includes(element)) {
      seen[event.type] = true;
      pressedAt ??= { x: event.clientX, y: event.clientY, time: event.timeStamp };
    }
  };
  const stop = new AbortController();
  const options = { capture: true, signal: stop.signal };
  monitor.listener = note;
  // document.open() removes the monitor's listeners, so these stand in for them.
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) addEventListener(type, note, options);
  element.addEventListener("click", () => (seen.arrival = true), options);
  const text = element.textContent;

  const delivery = () => {
    if (monitor.isInert?.()) return "delivered"; // it was hit-tested, and no script can have got in the way
    if (seen.missed) return "missed";
    if (seen.stray) return "halved";
    if (seen.click) return "delivered";
    if (!seen.pointerdown) return "swallowed";
    // No click followed the press. Menus open on the press and cover or remove their button,
    // which is fine; a button that was swapped, moved or disabled has lost its click.
    const under = document.elementFromPoint(pressedAt.x, pressedAt.y)?.closest(element.localName);
    if (!element.isConnected) return under?.textContent === text ? "replaced" : "delivered";
    const box = element.getBoundingClientRect();
    const shown = box.width > 0;
    const inside = pressedAt.x >= box.left && pressedAt.x <= box.right && pressedAt.y >= box.top && pressedAt.y <= box.bottom;
    if (element.matches(":disabled") || (shown && !inside)) return "moved";
    const opened = element.getAttribute("aria-expanded") === "true" || element.localName === "select";
    return opened || !shown ? "delivered" : "swallowed";
  };
  return {
    async result() {
      const changed = (await changes.end([["content"], 60])).includes("content");
      end();
      const report = {
        delivery: delivery(),
        changed,
        pressed: Boolean(seen.pointerdown),
        intercepted: Boolean(seen.click && !seen.arrival),
        downloads: Boolean(element.closest("a[download]")),
      };
      // What the click leads to is asked for by the next frame. A background tab draws none.
      report.awaited = report.delivery === "delivered" && Boolean(monitor.frame);
      if (report.awaited) await Promise.race([monitor.frame(), monitor.pause(500)]);
      return report;
    },
  };
};
