// Tracks a page's input and timers, so that an action can tell when the page has
// finished reacting. It runs before the page's own scripts, so its listeners come first and no page
// can hide an event.

import { ACTIVITY_QUESTION, FORWARDED, MONITOR, PRESS_EVENTS } from "./lib/activity.js";
import { answer } from "./lib/element-bridge.js";
import { isPrivate } from "./lib/private.js";

export default () => {
  // In an attached browser this runs late, and an earlier session may have left a monitor there.
  if (window[MONITOR]) return;
  const monitor = { entered: new WeakMap() };
  Object.defineProperty(window, MONITOR, { value: monitor });
  // These are taken at once, since a page may later put its own in their place.
  const [{ max }, { apply }, Press, { dispatchEvent }] = [Math, Reflect, MouseEvent, EventTarget.prototype];
  const [timers, intervals] = [new Set(), new Map()];
  let [pointer, scrolledAt, hoverDue] = [{ x: 0, y: 0 }, -1000, 0];
  let due = document.documentElement ? Number.MAX_VALUE : 0; // unknown if this script runs late
  answer(ACTIVITY_QUESTION, () => {
    const interval = intervals.size ? max(...intervals.values()) : null;
    return { value: { timers: timers.size, interval, due, hoverDue, scrolledAt, pointer } };
  });

  for (const type of PRESS_EVENTS) {
    addEventListener(type, (event) => {
      const { clientX, clientY, button } = event;
      const copy = new Press(FORWARDED + type, { clientX, clientY, button, composed: true, cancelable: true });
      if (!event.isTrusted || dispatchEvent.call(event.composedPath()[0], copy)) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    }, true);
  }
  addEventListener("pointermove", (event) => (pointer = { x: event.clientX, y: event.clientY }), true);

  // What input last left in each control, to tell an edit from a row that shows another item.
  monitor.stateOf = (control) => {
    if (/^(checkbox|radio)$/.test(control.type)) return `${control.checked}`;
    const content = control.value ?? control.textContent;
    return `${isPrivate(control) ? !!content : content}`;
  };
  addEventListener("input", (event) => {
    const [control] = event.composedPath();
    monitor.entered.set(control, monitor.stateOf(control));
  }, true);

  const now = performance.now.bind(performance);
  const noteDue = (ms) => (due = max(due, now() + ms));
  for (const name of ["requestAnimationFrame", "requestIdleCallback"]) {
    window[name] = new Proxy(window[name], {
      apply(ask, self, args) {
        noteDue(50);
        return apply(ask, self, args);
      },
    });
  }

  addEventListener("scroll", () => (scrolledAt = now()), true);

  // A short timer that input has started, such as a debounce, is part of the page's reaction.
  const INPUT = /^((before)?input|change|click|key(down|up)|blur|focusout|paste|drop|scroll)$/;
  const HOVER = /^(mouse|pointer)(over|enter|move)$/;
  let depth = 0; // of the chain of such timers that is running now
  window.setTimeout = new Proxy(setTimeout, {
    apply(start, self, [handler, delay, ...rest]) {
      if (!(delay > 100)) noteDue(+delay || 0);
      if (delay <= 1000 && HOVER.test(window.event?.type)) hoverDue = max(hoverDue, now() + +delay);
      const reacting = depth ? depth < 4 : INPUT.test(window.event?.type);
      if (!reacting || delay > 1000 || typeof handler !== "function") {
        return apply(start, self, [handler, delay, ...rest]);
      }
      const level = depth + 1;
      const id = start(() => {
        timers.delete(id);
        depth = level;
        try {
          handler.apply(window, rest);
        } finally {
          depth = 0;
        }
      }, delay);
      timers.add(id);
      return id;
    },
  });
  // So is the next tick of a quick interval, which may draw the page from its state again.
  window.setInterval = new Proxy(setInterval, {
    apply(start, self, args) {
      const id = apply(start, self, args);
      if (args[1] <= 500) intervals.set(id, +args[1]);
      return id;
    },
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    window[name] = new Proxy(window[name], {
      apply(stop, self, args) {
        timers.delete(args[0]);
        intervals.delete(args[0]);
        return apply(stop, self, args);
      },
    });
  }
};
