// Runs before a page's own scripts, so these listeners come first and no page can hide an event.
(() => {
  const witness = { listener: null, timers: new Set() };
  Object.defineProperty(window, Symbol.for("pilothouse.witness"), { value: witness });
  for (const type of ["pointerdown", "click"]) {
    addEventListener(type, (event) => event.isTrusted && witness.listener?.(event), true);
  }
  addEventListener("pointermove", (event) => (witness.pointer = [event.clientX, event.clientY]), true);

  // A short timer that input has started, such as a debounce, is part of the page's reaction.
  const INPUT = /^((before)?input|change|click|key(down|up)|blur|focusout|paste|drop|scroll)$/;
  let depth = 0; // of the chain of such timers that is running now
  window.setTimeout = new Proxy(setTimeout, {
    apply(start, self, [handler, delay, ...rest]) {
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
  window.clearTimeout = new Proxy(clearTimeout, {
    apply(stop, self, args) {
      witness.timers.delete(args[0]);
      return Reflect.apply(stop, self, args);
    },
  });
})();
