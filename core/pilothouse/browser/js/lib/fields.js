// Finds the fields of a document, and the names by which each is known.

import { findAll, matches } from "./dom.js";

// Lists every field and editor. A Playwright locator would cost four round trips.
export const allFields = () =>
  findAll(document, "input, textarea, [contenteditable], [role=textbox]").filter((each) => each.localName === "input" || each.editContext || matches(each, "textarea, [contenteditable]"));

// Lists the elements that label a field. An id that names no element leaves a gap in the list.
export function labelsOf(field) {
  const root = field.getRootNode();
  const ids = (field.getAttribute("aria-labelledby") ?? "").split(/\s+/);
  return [...ids.map((id) => root.getElementById?.(id)), ...(field.labels ?? [])];
}

// Returns a field's label, name, id and position, by which it is recognised after a redraw.
export function namesOf(field) {
  const labels = labelsOf(field).map((label) => label?.innerText);
  const label = [field.ariaLabel, ...labels, field.placeholder, field.title].find((text) => text?.trim()) ?? "";
  const peers = [...field.getRootNode().querySelectorAll("input:not([type=hidden]), textarea, [contenteditable]")];
  return [
    label.trim().split("\n")[0].replace(/\s+/g, " ").replace(/[ :*]+$/, "").slice(0, 100),
    field.getAttribute("name") ?? "",
    field.getAttribute("id") ?? "",
    `field ${peers.indexOf(field)} of ${location.pathname.slice(-100)}`,
  ];
}
