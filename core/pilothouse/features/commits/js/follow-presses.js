// Tells where the control that was last pressed stands, while the page cannot answer the hub.
//
// A page that waits for its next document, or for a synchronous request, can be asked nothing. So
// it has to say by itself whether its script has moved the control, or put another in its place.

import { controlOf } from "../../../browser/js/lib/control-names.js";
import { placementOf } from "./placement.js";

const LOOKS = 200; // with ever longer gaps, for about as long as a request may wait
const FIRST_GAP_MS = 75;
const GROWTH_MS = 25;

// Returns a function that reports the placement once. Call this before `setTimeout` is wrapped.
export function followPresses(realm, report) {
  const [later, cancel] = [realm.setTimeout.bind(realm), realm.clearTimeout.bind(realm)];
  let [pressed, timer] = [null, 0];

  function note(event) {
    const [target] = event.composedPath();
    // A select is changed without a press. Any other change comes from one, or from a script.
    if (event.type === "change" ? target.localName !== "select" : !event.isTrusted) return;
    pressed = target instanceof Element ? controlOf(target) : null;
    cancel(timer);
  }

  const look = () => pressed && report(pressed.isConnected ? placementOf(pressed) : {});

  function keepLooking(count) {
    cancel(timer);
    look();
    if (pressed?.isConnected && count < LOOKS) timer = later(keepLooking, FIRST_GAP_MS + count * GROWTH_MS, count + 1);
  }

  for (const type of ["pointerdown", "keydown", "change"]) realm.addEventListener(type, note, true);
  // A page that was open before the hub came to it may have a `navigation` of its own.
  realm.navigation?.addEventListener?.("navigate", ({ destination, userInitiated, formData }) => {
    // A plain link is asked about before its click, and would only be slowed by this.
    if (!destination.sameDocument && (formData || !userInitiated)) keepLooking(0);
  });
  return look;
}
