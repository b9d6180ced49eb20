// Describes the focused element, so that a phone can offer the right keys and a select's list can
// be drawn.

import { toJson } from "./elements.js";
import { openMenu } from "./menu.js";
import { isForSecrets, TEXT_TYPES } from "./typing.js";

const KEY = Symbol.for("pilothouse.focusKey");

function keyboardFor(element) {
  const field = ["input", "textarea"].includes(element.localName) && TEXT_TYPES.has(element.type);
  if (!field) return element.isContentEditable ? { private: false, mode: "text" } : null;
  if (element.readOnly) return null;
  const byType = { number: "decimal", tel: "tel", email: "email", url: "url", search: "search" };
  const mode = element.inputMode || byType[element.type] || "text";
  return { private: isForSecrets(element), mode };
}

export function describeFocus(element) {
  const keyboard = keyboardFor(element);
  if (keyboard) keyboard.field = element[KEY] ??= `${Math.random()}`;
  return toJson({ keyboard, menu: openMenu() });
}
