// Tells a script in our isolated world what activity-monitor.js knows of the page, and lets it wait.

import { ask } from "./element-bridge.js";

export const MONITOR = Symbol.for("pilothouse.monitor");
export const ACTIVITY_QUESTION = "activity";
export const PRESS_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "auxclick", "contextmenu"];
export const FORWARDED = "pilothouse-";

// Returns what the page has under way:
//   timers     how many short timers that input has started are yet to run
//   interval   the longest period among its quick intervals, in ms, or null if it has none
//   due        when its next short timer or frame callback runs, by `performance.now()`
//   hoverDue   when the last timer runs that the pointer's coming has started, as for a tooltip
//   scrolledAt when anything last scrolled
//   pointer    where the pointer last was, as { x, y }
// A document that runs no script, or that was written anew, does not tell and counts as busy.
export const pageActivity = () =>
  ask(ACTIVITY_QUESTION)?.value ?? { timers: 0, interval: null, due: Infinity, hoverDue: 0, scrolledAt: 0, pointer: { x: 0, y: 0 } };

// Where no script may run, as in a sandboxed mail, no timer or listener of ours is called either.
// The browser's own promises still settle.
export const isScriptless = () => matchMedia("(scripting: none)").matches;

export async function pause(ms) {
  if (!isScriptless()) return new Promise((done) => setTimeout(done, ms));
  for (const end = performance.now() + ms; performance.now() < end; ) await new Blob(["."]).text();
}

// Resolves once the page has drawn, and has run what it had queued by then. A background tab draws nothing.
export const nextFrame = () => (isScriptless() ? pause(20) : new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

export const afterHoverDelay = () => pause(pageActivity().hoverDue - performance.now());

export const animations = () => Document.prototype.getAnimations.call(document);

// Says whether what is at a point of the top window will still be there when the mouse comes.
export function isAtRest() {
  const [view, { due, scrolledAt, interval }] = [visualViewport, pageActivity()];
  return (
    window === top && view?.scale === 1 && !view.offsetLeft && !view.offsetTop &&
    performance.now() > Math.max(due, scrolledAt + 100) && interval === null && !animations().length
  );
}

// Calls `listener` for each of the PRESS_EVENTS before any listener of the page can hide it, until
// `signal` aborts. It gets the event's type, and an event with the same path and place. If it
// returns false, the page never hears of the event.
export function beforePress(listener, signal) {
  const prefix = ask(ACTIVITY_QUESTION) ? FORWARDED : "";
  for (const type of PRESS_EVENTS) {
    addEventListener(prefix + type, (event) => {
      if (listener(type, event) !== false) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    }, { capture: true, signal });
  }
}
