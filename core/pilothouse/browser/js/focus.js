// A field that is given the focus starts with its caret at the beginning.
(target) => {
  const had = target.getRootNode().activeElement === target;
  target.focus();
  if (!had && target.localName === "input" && target.selectionStart !== null) target.setSelectionRange(0, 0);
}
