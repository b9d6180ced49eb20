// Runs before a page's own scripts, so these listeners come first and no page can hide an event.
(() => {
  const witness = { listener: null };
  Object.defineProperty(window, Symbol.for("pilothouse.witness"), { value: witness });
  for (const type of ["pointerdown", "click"]) {
    addEventListener(type, (event) => event.isTrusted && witness.listener?.(event), true);
  }
})();
