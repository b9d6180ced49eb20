// Runs before a page's own scripts, so these listeners come first and no page can hide an event.
(() => {
  // In an attached browser it comes late, and an earlier session may have left it there.
  if (window[Symbol.for("pilothouse.witness")]) return;
  const witness = { listener: null, timers: new Set(), intervals: new Map(), entered: new WeakMap() };
  Object.defineProperty(window, Symbol.for("pilothouse.witness"), { value: witness });
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"]) {
    addEventListener(type, (event) => event.isTrusted && witness.listener?.(event), true);
  }
  addEventListener("pointermove", (event) => (witness.pointer = [event.clientX, event.clientY]), true);

  // What input last left in each control, to tell an edit from a row that shows another record.
  witness.setting = (control) => {
    if (/^(checkbox|radio)$/.test(control.type)) return `${control.checked}`;
    const secret = control.type === "password" || control[Symbol.for("pilothouse.private")];
    return `${secret ? Boolean(control.value ?? control.textContent) : (control.value ?? control.textContent)}`;
  };
  addEventListener("input", (event) => {
    const [control] = event.composedPath();
    witness.entered.set(control, witness.setting(control));
  }, true);

  // When the page has asked to run again, if that is soon. Our own waits are not counted.
  const [startTimer, askFrame, now] = [setTimeout, requestAnimationFrame, performance.now.bind(performance)];
  const expect = (ms) => (witness.due = Math.max(witness.due, now() + ms));
  witness.due = document.documentElement ? Infinity : 0; // if this comes late, nobody knows
  // Where no script may run, as in a sandboxed mail, no timer or listener of ours is called either.
  // The browser's own promises still settle.
  const scriptless = matchMedia("(scripting: none)");
  const takeTurns = async (ms) => {
    for (const end = now() + ms; now() < end; ) await new Blob(["."]).text();
  };
  witness.isInert = () => scriptless.matches;
  witness.pause = (ms) => (scriptless.matches ? takeTurns(ms) : new Promise((done) => startTimer(done, ms)));
  witness.frame = () => (scriptless.matches ? takeTurns(20) : new Promise((done) => askFrame(() => startTimer(done))));
  for (const name of ["requestAnimationFrame", "requestIdleCallback"]) {
    window[name] = new Proxy(window[name], {
      apply(ask, self, args) {
        expect(50);
        return Reflect.apply(ask, self, args);
      },
    });
  }

  witness.animations = Document.prototype.getAnimations.bind(document);

  // Whether what is at a point of the top window will still be there when the mouse comes.
  const view = visualViewport;
  let scrolledAt = -Infinity;
  addEventListener("scroll", () => (scrolledAt = now()), true);
  witness.isAtRest = () =>
    window === top && !scriptless.matches && view?.scale === 1 && !view.offsetLeft && !view.offsetTop &&
    now() > Math.max(witness.due, scrolledAt + 100) && !witness.intervals.size && !witness.animations().length;

  // A short timer that input has started, such as a debounce, is part of the page's reaction.
  const INPUT = /^((before)?input|change|click|key(down|up)|blur|focusout|paste|drop|scroll)$/;
  let depth = 0; // of the chain of such timers that is running now
  window.setTimeout = new Proxy(setTimeout, {
    apply(start, self, [handler, delay, ...rest]) {
      if (!(delay > 100)) expect(Number(delay) || 0);
      const reacting = depth ? depth < 4 : INPUT.test(window.event?.type);
      if (!reacting || delay > 1000 || typeof handler !== "function") {
        return Reflect.apply(start, self, [handler, delay, ...rest]);
      }
      const level = depth + 1;
      const id = start(() => {
        witness.timers.delete(id);
        depth = level;
        try {
          handler.apply(window, rest);
        } finally {
          depth = 0;
        }
      }, delay);
      witness.timers.add(id);
      return id;
    },
  });
  // So is the next tick of a quick interval, which may draw the page from its state again.
  window.setInterval = new Proxy(setInterval, {
    apply(start, self, args) {
      const id = Reflect.apply(start, self, args);
      if (args[1] <= 500) witness.intervals.set(id, Number(args[1]));
      return id;
    },
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    window[name] = new Proxy(window[name], {
      apply(stop, self, args) {
        witness.timers.delete(args[0]);
        witness.intervals.delete(args[0]);
        return Reflect.apply(stop, self, args);
      },
    });
  }
})();
