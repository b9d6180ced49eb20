// Finds what a person puts into password, one-time-code and card fields.

const PRIVATE = Symbol.for("pilothouse.private");
const LAST_VALUE = Symbol.for("pilothouse.lastValue");
const TEXT_BEFORE = Symbol.for("pilothouse.textBefore");
const TYPED_UNSEEN = Symbol.for("pilothouse.typedUnseen");
const LONGEST_PAGE_TEXT = 200000;
const TEXT_TYPES = new Set(["text", "password", "tel", "number", "email", "search", "url", "month", "textarea"]);
const PRIVATE_AUTOCOMPLETE = /one-time-code|\bcc-|-password/i;
const PRIVATE_WORDS = new RegExp(
  [
    "pass ?(word|wd|code|phrase)|card ?(num|no\\b|code|exp)|(credit|debit) ?card|one ?time",
    "\\b([th]?otp|2 ?fa|mfa|pin|pwd?|pass|cv[cv]|csc|ccv|secret|authenticator)(code)?\\b",
    "\\bcc ?(num|no\\b|exp)|two ?(factor|step)|^ ?code ?$",
    "(verif\\w*|security|auth\\w*|confirm\\w*|sms|login|access|recovery|backup|digit) ?code",
  ].join("|"),
);

function fieldsIn(root) {
  const fields = [];
  for (const element of root.querySelectorAll("*")) {
    if (element.shadowRoot) fields.push(...fieldsIn(element.shadowRoot));
    const typed = element.localName === "input" || element.localName === "textarea";
    if (typed && TEXT_TYPES.has(element.type)) fields.push(element);
  }
  return fields;
}

function descriptionsOf(field) {
  const ids = (field.getAttribute("aria-labelledby") ?? "").split(/\s+/);
  const labels = [...field.labels, ...ids.map((id) => field.getRootNode().getElementById(id))];
  const texts = [field.name, field.id, field.placeholder, field.ariaLabel, field.title];
  return [...texts, ...labels.map((label) => label?.textContent)].filter(Boolean).map((text) =>
    text.replace(/([a-z])([A-Z\d])/g, "$1 $2").replace(/[\W_]+/g, " ").toLowerCase(),
  );
}

function isCodeBox(field) {
  if (field.maxLength === 1) return true;
  const { width, height } = field.getBoundingClientRect();
  return width > 0 && width < height * 1.5 && field.value.length <= 1;
}

// The row of one-character boxes that the field is in, or none.
function codeRow(field) {
  if (!isCodeBox(field)) return [];
  const { top, bottom } = field.getBoundingClientRect();
  const beside = (other) => {
    const box = other.getBoundingClientRect();
    return box.top <= bottom && box.bottom >= top && box.height === bottom - top;
  };
  const row = allFields().filter((other) => isCodeBox(other) && beside(other));
  return row.length >= 3 ? row : [];
}

let fields;
const allFields = () => (fields ??= fieldsIn(document));

function isPrivate(field) {
  if (isPassword(field) || field[PRIVATE]) return true;
  if (PRIVATE_AUTOCOMPLETE.test(field.getAttribute("autocomplete"))) return true;
  return descriptionsOf(field).some((text) => PRIVATE_WORDS.test(text)) || codeRow(field).length > 0;
}

function pageText() {
  return (document.body?.innerText ?? "").slice(0, LONGEST_PAGE_TEXT);
}

function secret(element, value, keeper = element) {
  element[PRIVATE] = true;
  const names = [element.getAttribute("name"), element.id].filter(Boolean);
  return { value, names, page_text: keeper[TEXT_BEFORE] ?? "" };
}

function secretsOf(field, value) {
  const row = codeRow(field);
  const found = [secret(field, value, row[0])];
  if (row.length) {
    const parts = row.map((box) => secret(box, box === field ? value : box.value, row[0]));
    const joined = parts.map((part) => part.value).join("");
    found.push({ ...found[0], value: joined, names: parts.flatMap((part) => part.names) });
  }
  return found.filter((each) => each.value);
}

// Notes the state before a gesture. Scripts can change a field too, as a PIN pad's do.
function noteFields() {
  let text;
  for (const field of allFields()) {
    if (field[PRIVATE]) continue;
    field[LAST_VALUE] = field.value;
    if (isPrivate(field)) field[TEXT_BEFORE] = text ??= pageText();
  }
}

function changes(fields) {
  return fields.flatMap((field) => {
    if (field.value === (field[LAST_VALUE] ?? field.value) || !isPrivate(field)) return [];
    field[LAST_VALUE] = field.value;
    return secretsOf(field, field.value);
  });
}

function changedSecrets() {
  return toJson(changes(allFields()));
}

function edited(value, from, to, gesture) {
  const inserted = gesture.text ?? ([...gesture.key].length === 1 ? gesture.key : null);
  if (inserted !== null) return value.slice(0, from) + inserted.replace(/[\r\n]/g, "") + value.slice(to);
  if (gesture.key === "Backspace") return value.slice(0, from === to ? Math.max(from - 1, 0) : from) + value.slice(to);
  if (gesture.key === "Delete") return value.slice(0, from) + value.slice(from === to ? to + 1 : to);
  return value;
}

// An element that has the focus but cannot take it hides a field in a closed shadow root.
function hidesField(element) {
  const focusable = element.tabIndex >= 0 || element.hasAttribute("tabindex") || element.isContentEditable;
  const scrolls = /auto|scroll/.test(styleOf(element).overflow) || element.localName === "dialog";
  return !focusable && !scrolls && !element.contains(document.body);
}

// What a key or a paste is about to make of the field, in case the page is gone right after.
function predictedSecrets(target, gesture) {
  if (allFields().includes(target)) {
    const from = target.selectionStart ?? target.value.length;
    const value = edited(target.value, from, target.selectionEnd ?? from, gesture);
    if (value === target.value || !isPrivate(target)) return [];
    const fitted = target.maxLength > 0 ? value.slice(0, target.maxLength) : value;
    return [...new Set([value, fitted])].flatMap((each) => secretsOf(target, each));
  }
  if (!hidesField(target)) return [];
  const before = ["Tab", "Shift+Tab", "Enter"].includes(gesture.key) ? "" : (target[TYPED_UNSEEN] ?? "");
  target[TEXT_BEFORE] ??= pageText();
  target[TYPED_UNSEEN] = edited(before, before.length, before.length, gesture);
  return target[TYPED_UNSEEN] ? [secret(target, target[TYPED_UNSEEN])] : [];
}
