// Follows a control. `find` sets `element` to it or to the one drawn in its place, if there is one.
(target) => {
  const control = target.control ?? target;
  const root = control.getRootNode();
  const marks = (each) =>
    ["name", "aria-label", "placeholder"].map((name) => each.getAttribute(name) ?? "").join("\n");
  const row = (each) =>
    [each.closest("label, li, tr") ?? each.parentElement, ...(each.labels ?? [])]
      .map((around) => around?.textContent)
      .join();
  const [ownMarks, ownRow] = [marks(control), row(control)];
  const alike = () =>
    [...root.querySelectorAll(CSS.escape(control.localName))].filter(
      (each) => each.type === control.type && marks(each) === ownMarks,
    );
  const others = new Set(alike().filter((each) => each !== control));
  const distinct = ownMarks.trim() && !others.size;
  const now = () => {
    if (control.isConnected) return control;
    const drawn = alike().filter((each) => !others.has(each));
    // An id settles it, but a page may make up new ones each time it draws.
    const named = drawn.filter((each) => control.id && each.id === control.id);
    const heirs = named.length ? named : drawn.filter((each) => distinct || row(each) === ownRow);
    return heirs.length === 1 ? heirs[0] : null;
  };
  return {
    element: control,
    find() {
      return Boolean((this.element = now()));
    },
  };
}
