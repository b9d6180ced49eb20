// Focuses a control, and returns a tracker for it. It waits for the page to move the focus or the
// caret, as input masks do on a timer.

import { pageActivity, pause } from "../../../browser/js/lib/activity.js";
import { trackElement } from "./track-element.js";

// Whether a control already had the focus when an action first came to it.
export const FOUND_FOCUSED = Symbol.for("pilothouse.foundFocused");

export default async (control) => {
  const tracker = trackElement(control);
  let target = tracker.element;
  while (target.isContentEditable && target.parentElement?.isContentEditable) target = target.parentElement;
  const [began, had] = [performance.now(), target.getRootNode().activeElement === target];
  target[FOUND_FOCUSED] = had && target[FOUND_FOCUSED] !== false;
  target.focus();
  if (!had && target.localName === "input" && target.selectionStart !== null) target.setSelectionRange(0, 0);
  // The browser sets no caret in an editor that begins with something uneditable, such as a placeholder.
  if (target.isContentEditable && !getSelection().rangeCount) getSelection().collapse(target, target.childNodes.length);
  await null; // for what the page does in a microtask
  for (let { due } = pageActivity(), last; due >= began && due !== last && performance.now() < began + 100; ) {
    await pause(Math.min(due, began + 100) - performance.now() + 1);
    [last, { due }] = [due, pageActivity()];
  }
  return tracker;
};
