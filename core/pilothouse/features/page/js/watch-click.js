// Watches a coming click: whether it reaches the element, and whether anything changes. For a
// `double` click, a tracker finds the element as it is after the first one. If `guarded`, a press
// that lands elsewhere is kept from the page.

import { beforePress, isScriptless, nextFrame, pause } from "../../../browser/js/lib/activity.js";
import { seenFromWindow } from "../../../browser/js/lib/dom.js";
import { trackElement } from "./track-element.js";
import { watchChanges } from "./watch-changes.js";

export default ({ element }, { double, guarded }) => {
  const changes = watchChanges();
  const tracker = double ? trackElement(element) : null;
  const seen = {};
  let pressedAt = null;
  const rowOf = (each) => each?.closest("tr, li, article, [role=row], [role=listitem]")?.textContent;
  const row = rowOf(element);
  const stop = new AbortController();
  const end = () => stop.abort();
  const note = (type, event) => {
    const reaches = (each) => each && event.composedPath().includes(seenFromWindow(each));
    const pressedAgain = seen.click && type === "pointerdown";
    // A dialog may have cut this watch short, and then later events belong to another action.
    const late = seen.click && event.timeStamp - pressedAt.time > 2000;
    if (late || (seen.missed && type === "pointerdown") || (pressedAgain && (!tracker || seen.again))) return end();
    if (pressedAgain) {
      // The first click of a double one may put something else there, such as the next row.
      const now = tracker.find() ? tracker.element : null;
      seen.again = true;
      seen.stray = !(reaches(now) || reaches(element)) || rowOf(now) !== row;
    }
    if (guarded && type === "pointerdown" && !seen.pointerdown) seen.missed = !reaches(element);
    if (seen.stray || seen.missed) return false;
    if (reaches(element)) {
      seen[type] = true;
      pressedAt ??= { x: event.clientX, y: event.clientY, time: event.timeStamp };
    }
  };
  beforePress(note, stop.signal);
  element.addEventListener("click", () => (seen.arrival = true), { capture: true, signal: stop.signal });
  const text = element.textContent;

  const delivery = () => {
    if (isScriptless()) return "delivered"; // it was hit-tested, and no script can have got in the way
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
      report.awaited = report.delivery === "delivered";
      if (report.awaited) await Promise.race([nextFrame(), pause(500)]);
      return report;
    },
  };
};
