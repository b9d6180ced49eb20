// Keeps what Chromium's accessibility tree says of elements that the reader cannot work out. Those
// are custom elements, which may state a role, a name and states through ElementInternals, and
// elements whose name has a CSS counter in it.

import { attribute, factsOf, matches, shadowOf } from "./element-style.js";

const TRIED = 3; // elements of a kind that must show no internals before the rest are taken to have none
const STATES = ["checked", "pressed", "expanded", "selected", "disabled", "required", "invalid", "level", "modal", "valuetext", "valuemin", "valuemax"];
const NOT_DEFAULT = ["checked", "pressed", "expanded"];

const learnt = new WeakMap(); // by element
const kinds = new Map(); // by tag
const unsure = new Set(); // in the present reading
const asked = { elements: [] };

// Returns an ARIA attribute, or else what the element's internals have in its place.
export const aria = (element, name) => attribute(element, name) ?? (factsOf(element).tag.includes("-") ? learnt.get(element)?.[name] : null) ?? null;

// Notes a custom element that is being read, unless there is nothing more to learn of it.
export function noteCustom(element, tag) {
  if (!matches(element, ":defined") || !(element instanceof HTMLElement)) return;
  const kind = kinds.get(tag) ?? kinds.set(tag, { tried: 0, hasInternals: false, closed: false }).get(tag);
  if (kind.hasInternals) return unsure.add(element);
  if (learnt.has(element) || (kind.tried >= TRIED && !kind.closed)) return;
  kind.tried += 1;
  unsure.add(element);
}

// Returns Chromium's name for an element, once it has been asked for.
export function nameFromBrowser(element) {
  unsure.add(element);
  return learnt.get(element)?.name;
}

export const isUnsure = () => unsure.size > 0;

// These are methods of the reader, which the hub calls in this order.
export const explaining = {
  unexplained() {
    asked.elements = [...unsure];
    unsure.clear();
    return asked.elements;
  },

  // Takes a node of Chromium's tree, or null, for each of those. Says whether anything is new.
  learn(nodes) {
    const news = asked.elements.splice(0).map((element, index) => learnOf(element, nodes[index]));
    return news.includes(true);
  },
};

function learnOf(element, node) {
  const kind = kinds.get(element.localName);
  if (kind && shadowOf(element)?.mode === "closed") kind.closed = true;
  if (!node) {
    // Chromium ignores it for now, as it does behind a modal dialog.
    if (kind && !learnt.has(element)) kind.tried -= 1;
    return false;
  }
  const found = attributesFor(node);
  const isStated = (name) => found[name] && attribute(element, name) === null;
  if (kind && !(kind.hasInternals ||= isStated("role") || NOT_DEFAULT.some((state) => isStated(`aria-${state}`)))) {
    learnt.set(element, {});
    return false;
  }
  const before = JSON.stringify(learnt.get(element));
  learnt.set(element, found);
  return before !== JSON.stringify(found);
}

function attributesFor({ role, name, value, properties }) {
  const states = properties.filter((each) => STATES.includes(each.name) && each.value.value !== "");
  const label = name?.sources?.find((source) => source.attribute === "aria-label" && !source.superseded)?.value?.value;
  return {
    role: /^(generic|none)$/.test(role.value) ? undefined : role.value,
    name: name?.value,
    "aria-label": label,
    "aria-valuenow": value?.type === "number" ? `${value.value}` : undefined,
    ...Object.fromEntries(states.map((each) => [`aria-${each.name}`, `${each.value.value}`])),
  };
}
