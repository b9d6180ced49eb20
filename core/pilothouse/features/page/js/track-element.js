// Tracks a control across redraws. The tracker's `find` sets its `element` to the control or to the
// one drawn in its place, and says whether there is one.

const only = (found) => (found.length === 1 ? found[0] : null);

export function trackElement(target) {
  const control = target.control ?? target;
  const root = control.getRootNode();
  const namesOf = (each) =>
    ["name", "aria-label", "placeholder"].map((name) => each.getAttribute(name) ?? "").join("\n");
  const row = (each) =>
    [each.closest("label, li, tr") ?? each.parentElement, ...(each.labels ?? [])]
      .map((around) => around?.textContent)
      .join();
  const [ownNames, ownRow] = [namesOf(control), row(control)];
  const ofItsKind = () => root.querySelectorAll(CSS.escape(control.localName));
  const alike = (all) => [...all].filter((each) => each !== control && each.type === control.type && namesOf(each) === ownNames);
  const earlier = ofItsKind();
  const next = earlier[Array.prototype.indexOf.call(earlier, control) + 1];
  const nextRow = next && next.type === control.type ? row(next) : null;
  let isReused = false;
  const now = () => {
    if (isReused) return only([...ofItsKind()].filter((each) => each.type === control.type && row(each) === ownRow));
    if (control.isConnected) return control;
    const others = new Set(alike(earlier));
    const distinct = ownNames.trim() && !others.size;
    const drawn = alike(ofItsKind()).filter((each) => !others.has(each));
    // An id settles it, but a page may make up new ones each time it draws.
    const named = drawn.filter((each) => control.id && each.id === control.id);
    return only(named.length ? named : drawn.filter((each) => distinct || row(each) === ownRow));
  };
  return {
    element: control,
    original: control,
    find() {
      return Boolean((this.element = now()));
    },
    // Says whether the list has moved up within its rows, so that the control now stands for the next
    // item. From then on, `find` looks for its own item.
    followItem() {
      return !isReused && (isReused = control.isConnected && nextRow !== ownRow && row(control) === nextRow);
    },
  };
}
