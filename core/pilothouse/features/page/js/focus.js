// Gives the focus, and the page its time to move that or the caret, as input masks do on a timer.
async (target) => {
  const witness = window[Symbol.for("pilothouse.witness")];
  const [began, had] = [performance.now(), target.getRootNode().activeElement === target];
  target.focus();
  if (!had && target.localName === "input" && target.selectionStart !== null) target.setSelectionRange(0, 0);
  await null; // for what the page does in a microtask
  while (witness?.due >= began && performance.now() < began + 100) {
    const { due } = witness;
    await witness.pause(Math.min(due, began + 100) - performance.now() + 1);
    if (witness.due === due) break;
  }
}
