// Keeps a private field private: it stays marked when a button reveals it, and its text cannot be
// copied, cut or dragged out. It runs before the page's own scripts.

import { CLOSED_ROOT_QUESTION } from "./closed-roots.js";
import { CLOSED_ROOT, findAll, matches } from "./lib/dom.js";
import { answer } from "./lib/element-bridge.js";
import { MARK_QUESTION, PERSONS_KEY, PERSONS_TARGET, PRIVATE } from "./lib/private.js";

export default () => {
  const types = new MutationObserver((changes) => {
    for (const { target, oldValue } of changes) {
      if (oldValue?.toLowerCase() === "password") target[PRIVATE] = true;
    }
  });

  answer(MARK_QUESTION, ({ element }) => {
    // The observer above does not see into open shadow roots.
    if (element.type === "password") element[PRIVATE] = true;
    return { value: element[PRIVATE] ?? false };
  });

  // In another field, private text could be edited until no mask matches it. A person may do that
  // with their own text, unless the field is for secrets.
  const isLocked = ({ [PRIVATE]: mark }) => mark === true || (mark && !window[PERSONS_KEY]);
  const stop = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const protect = (root, listener = root) => {
    types.observe(root, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });
    for (const type of ["copy", "cut", "dragstart"]) {
      listener.addEventListener(type, (event) => event.composedPath().some(isLocked) && stop(event), true);
    }
  };
  protect(document, window);

  answer(CLOSED_ROOT_QUESTION, ({ element: root }) => {
    root.host[CLOSED_ROOT] = root;
    protect(root);
    if (!root.host[PERSONS_TARGET]) return;
    for (const element of findAll(root, "*")) {
      element[PERSONS_TARGET] = true; // it may have a closed root of its own
      if (matches(element, "input, textarea, [contenteditable]") || element.editContext) element[PRIVATE] ||= "typed";
    }
  });

  // On Linux the middle button pastes whatever was last selected, in any field of any session.
  let middle = false;
  addEventListener("mouseup", (event) => {
    middle = event.button === 1;
    if (middle) setTimeout(() => (middle = false));
  }, true);
  addEventListener("paste", (event) => middle && stop(event), true);
};
