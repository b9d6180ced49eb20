// Runs before a page's own scripts. A private field stays private when a button reveals it.
(() => {
  const PRIVATE = Symbol.for("pilothouse.private");
  new MutationObserver((changes) => {
    for (const { target, oldValue } of changes) {
      if (oldValue?.toLowerCase() === "password") target[PRIVATE] = true;
    }
  }).observe(document, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });

  // The snapshot's reader cannot see the mark, so it asks. No answer means that it may be there.
  addEventListener("pilothouse-is-public", (event) => event.composedPath()[0][PRIVATE] || event.preventDefault(), true);

  // Moved to another field, its text could be changed until no mask knows it. A person may do that
  // with their own text, unless the field is for secrets.
  const isLocked = ({ [PRIVATE]: mark }) => mark === true || (mark && !window[Symbol.for("pilothouse.personsKey")]);
  const stop = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of ["copy", "cut", "dragstart"]) {
    addEventListener(type, (event) => event.composedPath().some(isLocked) && stop(event), true);
  }

  // On Linux the middle button pastes whatever was last selected, in any field of any session.
  let middle = false;
  addEventListener("mouseup", (event) => {
    middle = event.button === 1;
    if (middle) setTimeout(() => (middle = false));
  }, true);
  addEventListener("paste", (event) => middle && stop(event), true);
})();
