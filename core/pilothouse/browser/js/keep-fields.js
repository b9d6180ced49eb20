// Lists what the fields of a document hold or, given such a list, puts that back into a new copy of
// the document. Only text and choices are carried over, never markup.

import { matches } from "./lib/dom.js";
import { allFields, namesOf } from "./lib/fields.js";
import { PRIVATE } from "./lib/private.js";

export default (kept) => {
  const editable = allFields();
  const selects = [...new Set([document, ...editable.map((field) => field.getRootNode())])]
    .flatMap((root) => [...root.querySelectorAll("select")]);
  const fields = [...editable, ...selects].filter(
    (field) => !/^(hidden|button|submit|reset|image)$/.test(field.type) && (field.type || field.isContentEditable),
  );
  const isToggle = (field) => /^(checkbox|radio)$/.test(field.type);
  const contentOf = (field) => {
    if (isToggle(field)) return field.checked ? "checked" : "";
    if (field.localName === "select") return JSON.stringify([...field.selectedOptions].map((option) => option.value));
    return field.type ? field.value : field.innerText.replace(/\s*\n\s*/g, "\n").trim();
  };
  // Frameworks make up ids, so the id counts only where there is nothing else.
  const counts = new Map();
  const keyOf = (field) => {
    const name = field.getAttribute("name") || namesOf(field)[0];
    const key = JSON.stringify([field.localName, name, isToggle(field) ? field.value : ""]);
    return `${key}${counts.set(key, (counts.get(key) ?? 0) + 1).get(key)}`;
  };
  const byKey = new Map(fields.map((field) => [keyOf(field), field]));
  if (!kept) {
    return [...byKey].map(([key, field]) => ({
      key, content: contentOf(field), focused: matches(field, ":focus"), mark: field[PRIVATE] ?? false,
    }));
  }

  const put = (field, content) => {
    if (isToggle(field)) return content || field.type === "checkbox" ? field.click() : null;
    if (!field.type) {
      field.focus();
      getSelection().selectAllChildren(field);
      return document.execCommand("insertText", false, content);
    }
    if (field.localName === "select") {
      for (const option of field.options) option.selected = JSON.parse(content).includes(option.value);
    } else if (field.type !== "file") {
      // The prototype's setter, because frameworks ignore a change made through their own.
      const { prototype } = field.localName === "input" ? HTMLInputElement : HTMLTextAreaElement;
      Object.getOwnPropertyDescriptor(prototype, "value").set.call(field, content);
    }
    field.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true }));
    field.dispatchEvent(new Event("change", { bubbles: true }));
  };
  // A code editor takes its keys in a tiny textarea, and would add what is put there to its text.
  const isHelper = (field) => field.localName === "textarea" && field.offsetWidth < 10;
  const INITIAL = Symbol.for("pilothouse.initial");
  for (const { key, content, mark } of kept) {
    const field = byKey.get(key);
    if (field && mark) field[PRIVATE] = mark;
    if (!field || contentOf(field) === content || isHelper(field)) continue;
    // Fill it again only if the page has reset it. Any other value is the page's reaction to ours.
    if ((field[INITIAL] ??= contentOf(field)) === contentOf(field)) put(field, content);
  }
  byKey.get(kept.find(({ focused }) => focused)?.key)?.focus();
  // Returns the fields that are not there yet, or did not take their content.
  return kept.filter(({ key, content, focused }) =>
    byKey.has(key) ? contentOf(byKey.get(key)) !== content : content || focused);
};
