// Tells the reader how an element listens to the mouse. It runs in the page's world, because
// Chromium's `getEventListeners`, which it is given, lists only those of its own world.

import { answer } from "../../js/lib/element-bridge.js";

export const LISTENERS_QUESTION = "listeners";
const ANSWERING = Symbol.for("pilothouse.answersListeners");
const MOST_TYPES = 15; // a framework's root listens to every type there is

export default (listenersOf) => {
  if (!/\[(native code|Command Line API)\]/.test(`${listenersOf}`)) return; // the page's own has the name
  window[ANSWERING]?.();
  window[ANSWERING] = answer(LISTENERS_QUESTION, ({ element }) => {
    const types = listenersOf(element);
    const pressed = types.mousedown || types.mouseup || types.pointerdown || types.pointerup || types.dblclick;
    const value = types.click ? "click" : pressed && "press";
    return value && Object.keys(types).length <= MOST_TYPES && { value };
  });
};
