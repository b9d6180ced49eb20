// Finds what a person types into a page's fields and editors, and marks those as private.

import { asksForSecret } from "../../js/lib/asks-for-secret.js";
import { matches } from "../../js/lib/dom.js";
import { allFields, namesOf } from "../../js/lib/fields.js";
import { FIELD_ID, PERSONS_KEY, PRIVATE } from "../../js/lib/private.js";
import { isPassword } from "./elements.js";

const LAST_VALUE = Symbol.for("pilothouse.lastValue");
const FIRST_VALUE = Symbol.for("pilothouse.firstValue");
export const TAKE_OVER = Symbol.for("pilothouse.takeOver");
const LONGEST_PAGE_TEXT = 200000;
const LONGEST_VALUE = 5000;

export const TEXT_TYPES = new Set([
  "text", "password", "tel", "number", "email", "search", "url", "textarea",
  "date", "datetime-local", "month", "time", "week",
]);

const isEditor = (element) => element.isContentEditable && !element.parentElement?.isContentEditable;
const isField = (element) =>
  ["input", "textarea"].includes(element.localName) ? TEXT_TYPES.has(element.type) : isEditor(element);
export const contentOf = (field) => (field.type ? field.value : field.innerText.trim()).slice(0, LONGEST_VALUE);

let cachedFields;
export const textFields = () => (cachedFields ??= allFields().filter(isField));

function isCodeBox(field) {
  if (field.maxLength === 1) return true;
  const { width, height } = field.getBoundingClientRect();
  return width > 0 && width < height * 1.5 && field.value?.length <= 1;
}

// Returns the row of one-character boxes that the field is in, or an empty list.
function codeRow(field) {
  if (!isCodeBox(field)) return [];
  const { top, bottom } = field.getBoundingClientRect();
  const beside = (other) => {
    const box = other.getBoundingClientRect();
    return box.top <= bottom && box.bottom >= top && box.height === bottom - top;
  };
  const row = textFields().filter((other) => isCodeBox(other) && beside(other));
  return row.length >= 3 ? row : [];
}

export function isForSecrets(field) {
  return isPassword(field) || field[PRIVATE] === true || asksForSecret(field) || codeRow(field).length > 0;
}

// Describes a field for the hub. The boxes of a row count as one field, with a part each.
function describe(field) {
  const row = codeRow(field);
  const [label, name, id, position] = namesOf(row[0] ?? field);
  const fieldId = (row[0] ?? field)[FIELD_ID] ?? `${location.origin} ${name || label || id || position}`;
  field[FIELD_ID] = fieldId;
  return {
    field: fieldId,
    part: row.length ? `box ${row.indexOf(field)}` : "",
    label: label || name || id,
    names: namesOf(field).filter((each) => each),
    password: isPassword(field),
    searching: matches(field, "[type=search], [role=searchbox], [name=q], [role=search] *, search *"),
  };
}

function mark(field) {
  field[PRIVATE] ||= isForSecrets(field) || "typed";
}

function entriesOf(field, value) {
  mark(field);
  const row = codeRow(field);
  // Deleting from what the page had put there adds nothing of the person's.
  const found = field[FIRST_VALUE]?.includes(value) && !isPassword(field) ? [] : [{ ...describe(field), value }];
  if (row.length) {
    const joined = row.map((box) => (box === field ? value : box.value)).join("");
    found.push({ ...describe(row[0]), part: "row", value: joined });
  }
  return found.filter((each) => each.value);
}

// Notes the state before a gesture.
export function noteFields(takeOver) {
  for (const field of textFields()) {
    if (field.type === "password") isPassword(field); // before a button shows it
    field[LAST_VALUE] = contentOf(field);
    if (field[TAKE_OVER] !== takeOver) field[FIRST_VALUE] = field[PRIVATE] ? "" : field[LAST_VALUE];
  }
}

// Returns entries for the fields that have changed. Scripts change fields too: that counts as typing
// if the value is a secret, or one key of a PIN pad.
export function changedIn(fields) {
  return fields.flatMap((field) => {
    const [before, value] = [field[LAST_VALUE], contentOf(field)];
    if (before === undefined || before === value) return [];
    field[LAST_VALUE] = value;
    const padded = field.readOnly && value.slice(0, -1) === before;
    return field[PRIVATE] || padded || isForSecrets(field) ? entriesOf(field, value) : [];
  });
}

export function changedEntries() {
  delete window[PERSONS_KEY];
  return changedIn(textFields());
}

// Marks the field that a key or a paste is about to change, and describes it.
export function aboutToType(target, takeOver) {
  const field = textFields().includes(target) && !target.readOnly ? target : null;
  const isNew = target[TAKE_OVER] !== takeOver;
  target[TAKE_OVER] = takeOver;
  const outside = `${location.origin} ${target.localName}`;
  if (field || target.editContext) mark(target);
  if (!field && target.editContext) target[FIELD_ID] = outside;
  const before = isNew && [document.title, field && !isPassword(field) ? field[FIRST_VALUE] : "", document.body?.innerText];
  return {
    // Keys may also go to a canvas, or to a field in a closed shadow root.
    target: field ? describe(field) : { field: outside },
    empty: !!field && !contentOf(field),
    page_text: isNew ? before.join("\n").slice(0, LONGEST_PAGE_TEXT) : "",
  };
}
