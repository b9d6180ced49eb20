// Finds the fields that are or ever were a password, as `password_history.PasswordField` has them.

import { findAll } from "../../js/lib/dom.js";
import { hidesText, isPassword, WAS_PASSWORD } from "./elements.js";

const FIELDS = "textarea, input:not([type=checkbox], [type=radio], [type=hidden])";
const FARTHEST = 1e5;

const clamped = (length) => Math.max(-FARTHEST, Math.min(length, FARTHEST));

// It lists those out of view too, since they may have been in view when a picture was taken.
export function findPasswords() {
  const passwords = findAll(document, FIELDS).filter(isPassword).map((field) => {
    const [x, y, width, height] = ["x", "y", "width", "height"].map((name) => clamped(field.getBoundingClientRect()[name]));
    return { x, y, width, height, ...field[WAS_PASSWORD], filled: field.value !== "", clear: !hidesText(field) };
  });
  // Unlike `scrollY`, this is not a name that a page's own variable is likely to have taken.
  return { passwords, scroll: [visualViewport.pageLeft - visualViewport.offsetLeft, visualViewport.pageTop - visualViewport.offsetTop] };
}
