// Tells the reader how an element listens to the mouse. It runs in the page's world, because
// Chromium's `getEventListeners`, which it is given, lists only those of its own world.

import { answer } from "../../js/lib/element-bridge.js";

export const LISTENERS_QUESTION = "listeners";
const ANSWERING = Symbol.for("pilothouse.answersListeners");
const MOST_TYPES = 15; // a framework's root listens to every type there is

// The question is about one element, or about a document or a shadow root with all that it holds.
export const elementsAskedOf = (node) => (node.nodeType === 9 || node.nodeType === 11 ? node.querySelectorAll(":not(a[href], button, input, option)") : [node]);

export default (listenersOf) => {
  if (!/\[(native code|Command Line API)\]/.test(`${listenersOf}`)) return; // the page's own has the name
  window[ANSWERING]?.();
  const listenerOf = (element) => {
    const types = listenersOf(element);
    const pressed = types.mousedown || types.mouseup || types.pointerdown || types.pointerup || types.dblclick;
    const value = types.click ? "click" : pressed && "press";
    return value && Object.keys(types).length <= MOST_TYPES ? value : "";
  };
  // The answer maps the indexes of the elements that listen to "click" or "press".
  window[ANSWERING] = answer(LISTENERS_QUESTION, ({ element }) => {
    const [asked, value] = [elementsAskedOf(element), {}];
    for (let index = 0; index < asked.length; index++) value[index] = listenerOf(asked[index]) || undefined;
    return { value };
  });
};
