// Keeps a button from taking a tap that was meant for what stood in its place before.
//
// A guarded button is held for a moment after it appears, moves or changes its words, and after
// `holdTaps()`. It has `aria-disabled="true"` meanwhile, for styles, screen readers and tests.

const HOLD_MS = 600;

const guarded = new Map(); // for each button: its `look`, when it is held `until`, and a `timer`

// Describes a button's words and its place in the layout, which scrolling does not change.
function lookOf(button) {
  let [x, y] = [0, 0];
  for (let each = button; each; each = each.offsetParent) [x, y] = [x + each.offsetLeft, y + each.offsetTop];
  return [x, y, button.offsetWidth, button.offsetHeight, button.textContent].join();
}

function hold(button) {
  const guard = guarded.get(button);
  guard.until = performance.now() + HOLD_MS;
  button.ariaDisabled = "true";
  clearTimeout(guard.timer);
  guard.timer = setTimeout(() => (button.ariaDisabled = null), HOLD_MS);
}

// Holds every guarded button. Call it when they come to mean something else, yet look the same.
export function holdTaps() {
  for (const button of guarded.keys()) hold(button);
}

// Swallows a click on a button under `root` if its press began before the button's hold ended.
export function guardTaps(root, selector = "button") {
  let pressedAt = 0;

  function holdChanged() {
    for (const button of guarded.keys()) if (!button.isConnected) guarded.delete(button);
    for (const button of root.querySelectorAll(selector)) {
      const [guard, look] = [guarded.get(button) ?? {}, lookOf(button)];
      if (guard.look === look) continue;
      guarded.set(button, Object.assign(guard, { look }));
      hold(button);
    }
  }

  function check(event) {
    holdChanged();
    const button = event.target.closest(selector);
    // A click that a key or a screen reader makes has no press of its own.
    const began = event.detail ? pressedAt : event.timeStamp;
    if (!guarded.has(button) || began >= guarded.get(button).until) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    hold(button); // so that no tap of an impatient run, and no repeat of a held key, gets through
  }

  const anyChange = { subtree: true, childList: true, characterData: true, attributes: true };
  new MutationObserver(holdChanged).observe(root, anyChange);
  addEventListener("resize", holdChanged);
  root.addEventListener("load", holdChanged, true); // a picture takes up its room
  root.addEventListener("pointerdown", (event) => (pressedAt = event.timeStamp), true);
  root.addEventListener("click", check, true);
  holdChanged();
}
