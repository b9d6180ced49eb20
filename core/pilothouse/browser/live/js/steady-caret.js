// Stops and restarts the blinking of this document's caret. Runs in the isolated world.

// An animation sets the style without a node, an attribute or a style sheet. On the timeline of
// another document it never advances, and `getAnimations` does not list it.
export function holdCaret(key) {
  if (globalThis[key]) return;
  const effect = new KeyframeEffect(null, { caretAnimation: ["manual", "manual"] }, { fill: "both" });
  const animation = new Animation(effect, document.implementation.createHTMLDocument().timeline);
  // A document that is loading may have no root yet.
  const aim = () => (effect.target = document.documentElement);
  aim();
  addEventListener("focusin", aim, true);
  animation.currentTime = 0;
  globalThis[key] = { animation, aim };
}

export function releaseCaret(key) {
  globalThis[key]?.animation.cancel();
  removeEventListener("focusin", globalThis[key]?.aim, true);
  delete globalThis[key];
}
