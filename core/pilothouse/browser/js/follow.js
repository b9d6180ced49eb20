// Gives a function that finds a control again: itself, the one drawn in its place, or null.
(target) => {
  const control = target.control ?? target;
  const root = control.getRootNode();
  const marks = (each) =>
    ["id", "name", "aria-label", "placeholder"].map((name) => each.getAttribute(name) ?? "").join("\n");
  const row = (each) => (each.closest("label, li, tr") ?? each.parentElement)?.textContent;
  const [ownMarks, ownRow] = [marks(control), row(control)];
  const alike = () =>
    [...root.querySelectorAll(control.localName)].filter(
      (each) => each.type === control.type && marks(each) === ownMarks,
    );
  const distinct = ownMarks.trim() && alike().length === 1;
  return () => {
    if (control.isConnected) return control;
    const heirs = alike().filter((each) => distinct || row(each) === ownRow);
    return heirs.length === 1 ? heirs[0] : null;
  };
}
