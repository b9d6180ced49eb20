// Tells where the element that was last pressed stands, as the page stops answering the hub.
//
// A page that waits for its next document, or for a synchronous request, can be asked nothing. So
// it has to say by itself whether its script has moved the control, or put another in its place.

import { ROW, closest } from "../../../browser/js/lib/control-names.js";

const DEPTH = 8; // the control is the event's target or one of its nearest ancestors
const LOOKS = 40; // which outlast the hub's wait for more requests
const LOOK_MS = 50;

// Returns the function that passes the boxes to `report`. Call it before `setTimeout` is wrapped.
export function followPresses(realm, report) {
  const later = realm.setTimeout.bind(realm);
  let [pressed, row, rowText] = [[], null, ""];
  let reported = "";

  function note(event) {
    const path = event.composedPath().filter((each) => each instanceof Element);
    pressed = path.slice(0, DEPTH);
    row = closest(path[0], ROW);
    rowText = row?.textContent;
    reported = "";
  }

  function look() {
    // A list may keep its elements in place and move the records through them.
    const stayed = row?.textContent === rowText ? pressed.filter((each) => each.isConnected) : [];
    const { offsetLeft, offsetTop } = realm.visualViewport;
    const boxes = stayed.map((each) => each.getBoundingClientRect()).map(({ x, y, width, height }) => [x - offsetLeft, y - offsetTop, width, height]);
    if (reported !== (reported = `[${boxes}]`)) report(boxes);
  }

  function keepLooking(left) {
    look();
    if (left) later(keepLooking, LOOK_MS, left - 1);
  }

  for (const type of ["pointerdown", "keydown", "change"]) realm.addEventListener(type, note, true);
  // A page that was open before the hub came to it may have a `navigation` of its own.
  realm.navigation?.addEventListener?.("navigate", (event) => event.destination.sameDocument || !pressed.length || keepLooking(LOOKS));
  return look;
}
