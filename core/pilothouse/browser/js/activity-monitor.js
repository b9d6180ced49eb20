// Tracks a page's input, timers and animations, so that an action can tell when the page has
// finished reacting. It runs before the page's own scripts, so its listeners come first and no page
// can hide an event.

import { MONITOR } from "./lib/activity.js";
import { isPrivate } from "./lib/private.js";

export default () => {
  // In an attached browser this runs late, and an earlier session may have left a monitor there.
  if (window[MONITOR]) return;
  const monitor = { listener: null, timers: new Set(), intervals: new Map(), entered: new WeakMap() };
  Object.defineProperty(window, MONITOR, { value: monitor });
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"]) {
    addEventListener(type, (event) => event.isTrusted && monitor.listener?.(event), true);
  }
  addEventListener("pointermove", (event) => (monitor.pointer = [event.clientX, event.clientY]), true);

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

  // `due` is when the page's next short timer or frame callback runs. Our own waits are not counted.
  const [startTimer, requestFrame, now] = [setTimeout, requestAnimationFrame, performance.now.bind(performance)];
  const noteDue = (ms) => (monitor.due = Math.max(monitor.due, now() + ms));
  monitor.due = document.documentElement ? Infinity : 0; // unknown if this script runs late
  // Where no script may run, as in a sandboxed mail, no timer or listener of ours is called either.
  // The browser's own promises still settle.
  const scriptless = matchMedia("(scripting: none)");
  const spin = async (ms) => {
    for (const end = now() + ms; now() < end; ) await new Blob(["."]).text();
  };
  monitor.isInert = () => scriptless.matches;
  monitor.pause = (ms) => (scriptless.matches ? spin(ms) : new Promise((done) => startTimer(done, ms)));
  monitor.frame = () => (scriptless.matches ? spin(20) : new Promise((done) => requestFrame(() => startTimer(done))));
  for (const name of ["requestAnimationFrame", "requestIdleCallback"]) {
    window[name] = new Proxy(window[name], {
      apply(ask, self, args) {
        noteDue(50);
        return Reflect.apply(ask, self, args);
      },
    });
  }

  monitor.animations = Document.prototype.getAnimations.bind(document);

  // Whether what is at a point of the top window will still be there when the mouse comes.
  const view = visualViewport;
  let scrolledAt = -Infinity;
  addEventListener("scroll", () => (scrolledAt = now()), true);
  monitor.isAtRest = () =>
    window === top && !scriptless.matches && view?.scale === 1 && !view.offsetLeft && !view.offsetTop &&
    now() > Math.max(monitor.due, scrolledAt + 100) && !monitor.intervals.size && !monitor.animations().length;

  // A short timer that input has started, such as a debounce, is part of the page's reaction.
  const INPUT = /^((before)?input|change|click|key(down|up)|blur|focusout|paste|drop|scroll)$/;
  let depth = 0; // of the chain of such timers that is running now
  window.setTimeout = new Proxy(setTimeout, {
    apply(start, self, [handler, delay, ...rest]) {
      if (!(delay > 100)) noteDue(Number(delay) || 0);
      const reacting = depth ? depth < 4 : INPUT.test(window.event?.type);
      if (!reacting || delay > 1000 || typeof handler !== "function") {
        return Reflect.apply(start, self, [handler, delay, ...rest]);
      }
      const level = depth + 1;
      const id = start(() => {
        monitor.timers.delete(id);
        depth = level;
        try {
          handler.apply(window, rest);
        } finally {
          depth = 0;
        }
      }, delay);
      monitor.timers.add(id);
      return id;
    },
  });
  // So is the next tick of a quick interval, which may draw the page from its state again.
  window.setInterval = new Proxy(setInterval, {
    apply(start, self, args) {
      const id = Reflect.apply(start, self, args);
      if (args[1] <= 500) monitor.intervals.set(id, Number(args[1]));
      return id;
    },
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    window[name] = new Proxy(window[name], {
      apply(stop, self, args) {
        monitor.timers.delete(args[0]);
        monitor.intervals.delete(args[0]);
        return Reflect.apply(stop, self, args);
      },
    });
  }
};
