// Names a control as a person would: by its kind, and by the words on it or beside it.

import { matches, parentOf, shortText } from "./dom.js";
import { labelsOf } from "./fields.js";

const CONTROLS = "a[href], button, input, select, textarea, summary, label, [role=button], [role=link], [role^=menuitem], [role=tab], [role=option], [role=switch], [role=checkbox], [role=textbox], [contenteditable=''], [contenteditable=true]";
export const BUTTONS = "button, [type=submit], [type=image], [type=button], [type=reset]";
export const FIELDS = "input, select, textarea, [contenteditable=''], [contenteditable=true]";
export const ROW = "tr, [role=row], li, article";

export function closest(element, selector) {
  while (element && !matches(element, selector)) element = parentOf(element);
  return element;
}

export const tidy = (text, length) => (text ?? "").trim().replace(/\s+/g, " ").slice(0, length);
// In a form, a field's name hides the property of that name.
export const attribute = (element, name) => element && Element.prototype.getAttribute.call(element, name);
export const elementsOf = (form) => [...Reflect.get(HTMLFormElement.prototype, "elements", form)];
export const submits = (element) => matches(element, BUTTONS) && /^(submit|image)$/.test(element.type);
export const takesText = (field) =>
  field.isContentEditable || (matches(field, "input, textarea") && !matches(field, `${BUTTONS}, [type=checkbox], [type=radio], [type=file], [type=hidden], [type=range]`));

export const textBeside = (label, field) =>
  [...(label?.childNodes ?? [])].filter((part) => !part.contains(field)).map((part) => part.textContent).join("");

export function labelOf(field) {
  const texts = [...labelsOf(field).map((label) => textBeside(label, field)), field.ariaLabel, field.placeholder, field.title, field.labels?.[0]?.querySelector("img")?.alt];
  return tidy(texts.find((text) => text?.trim()), 100).replace(/[ :*]+$/, "");
}

export function nameOf(control) {
  if (matches(control, FIELDS) && !matches(control, BUTTONS)) return labelOf(control) || tidy(control.name, 100);
  if (matches(control, "body, html")) return "";
  const seen = control.localName === "input" ? control.value || control.alt : shortText(control, 100);
  const picture = control.querySelector("img[alt], svg title");
  const names = [/[\p{L}\p{N}]/u.test(seen) && seen, labelOf(control), picture?.alt ?? picture?.textContent, seen];
  return tidy(names.find((each) => each) || "", 100);
}

export function roleOf(control) {
  if (attribute(control, "role")) return tidy(attribute(control, "role"), 30);
  if (matches(control, BUTTONS)) return "button";
  if (matches(control, "[type=checkbox], [type=radio], [type=file]")) return control.type;
  if (takesText(control)) return "field";
  return { a: "link", select: "select", body: "page", html: "page" }[control.localName] ?? "element";
}

// Returns the control that an element is a part or the label of, or else the element.
export function controlOf(element) {
  const control = closest(element, CONTROLS) ?? element;
  return control.localName === "label" ? (control.control ?? control) : control;
}
