// Remembers what the agent was last shown of a document, and marks the rows that differ from it.

import { animations, pageActivity, pause } from "../../js/lib/activity.js";
import { matches } from "../../js/lib/dom.js";
import { parentOf, wordSet } from "./element-style.js";
import { beginning, hasMoreThan, partWith, surroundings } from "./part.js";
import { settings } from "./settings.js";

const LARGE = 1500; // elements; of a larger document, only what may have changed is read
const FIRST_NODES = 8000; // that are read of a new document
const NEAR_POINTER = 300; // elements, among which a style may have shown something
const MOST_CHANGES = 300;
const QUIET_MS = 120;
const PAUSE_MS = 300; // by when a message has faded in
const MOST_REMOVED = 3; // items; more have scrolled out of a list, or made way for another
const OVERLAYS = wordSet("dialog alertdialog menu");
const ITEMS = wordSet("row listitem treeitem article");

let shown = null; // rows, by `identity`
let last = null; // a reading that is not in `shown` yet, since it may be repeated
let mutated = new Set();
let mutatedAt = 0;
let hasRemovedElements = false;
let neverRests = false;
const refusals = new Map(); // the browser's message, by the field that it has refused to send

const observer = new MutationObserver((records) => {
  mutatedAt = performance.now();
  for (const { type, target, addedNodes, removedNodes } of records) {
    hasRemovedElements ||= [...removedNodes].some((node) => node instanceof Element);
    for (const node of type === "childList" ? addedNodes : [target]) {
      if (mutated.size <= MOST_CHANGES) mutated.add(node instanceof Element ? node : (parentOf(node) ?? document.documentElement));
    }
  }
});
const noteRefusal = ({ target }) => refusals.set(target, target.validationMessage);

// Watches a document or a shadow root from now on.
export function watch(root) {
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  root.addEventListener("invalid", noteRefusal, true);
}

// Waits until the document has been still for a moment, and no timer or animation is about to
// change it. With nothing under way, it returns at once. With `stopsAtPause` it also ends, and returns
// true, once the document has changed and then only waits for a timer, which may take the change back.
export async function untilQuiet({ isBusy, longestMs, stopsAtPause }) {
  const began = performance.now();
  const end = began + (neverRests ? 2 * QUIET_MS : longestMs);
  const endsSoon = ({ playState, effect, currentTime }) => playState === "running" && effect?.getComputedTiming().endTime - currentTime < end - performance.now();
  const isDue = () => pageActivity().timers || animations().some(endsSoon);
  if (!isBusy && !isDue() && pageActivity().due < began) return;
  watch(document);
  const isStill = () => performance.now() > Math.max(began, mutatedAt) + QUIET_MS;
  const isQuiet = () => isStill() && !isDue();
  while (!isQuiet() && performance.now() < end) {
    if (stopsAtPause && mutated.size && isStill() && pageActivity().timers && performance.now() > began + PAUSE_MS) return true;
    await pause(20);
  }
  neverRests = !isQuiet();
}

// Returns the part of the document that may differ from what was shown, or null for all of it.
export function partThatMayDiffer(keyCount) {
  const top = document.documentElement;
  if (!top || !(keyCount > LARGE || hasMoreThan(LARGE, top))) return null;
  if (!shown) return beginning(FIRST_NODES);
  if (mutated.size > MOST_CHANGES) return null;
  const { x, y } = pageActivity().pointer;
  const pointed = [document.elementFromPoint(x, y), document.activeElement].filter((each) => each && !hasMoreThan(NEAR_POINTER, each));
  const changed = [...mutated, ...refusals.keys()].filter((each) => each.isConnected);
  return partWith([...changed, ...pointed.map((each) => surroundings(each, NEAR_POINTER))]);
}

// A row with no key is known by its words, and by how many with those words its parent has before it.
function byIdentity(rows) {
  const [found, keys, counts] = [new Map(), [], new Map()];
  for (const row of rows) {
    const [depth, role, name, text, key] = row;
    keys[depth] = key ?? keys[depth - 1];
    const words = key ? null : `${keys[depth - 1]} ${role} ${name} ${text}`;
    if (words) counts.set(words, (counts.get(words) ?? 0) + 1);
    found.set(key ?? `${counts.get(words)} ${words}`, row);
  }
  return found;
}

// Returns the first words of the item at an index, and never a field's value.
function firstWords(rows, index) {
  for (let at = index; at < rows.length && (at === index || rows[at][0] > rows[index][0]); at++) {
    const [, role, name, text, , rest] = rows[at];
    const words = settings.controlRoles.has(role) || rest.editable ? (role === "link" || at === index) && name : name || text;
    if (words) return words;
  }
  return "";
}

// Lets each overlay and item tell later whether its element has left the document, and what it was.
function trackRemovals(rows, elementOf) {
  let overlay = null;
  rows.forEach((row, index) => {
    const [depth, role, , , key] = row;
    if (overlay && depth <= overlay[0]) overlay = null;
    if (!key || !(ITEMS.has(role) || OVERLAYS.has(role))) return;
    Object.assign(row, { element: new WeakRef(elementOf(key)), words: firstWords(rows, index), overlay });
    if (OVERLAYS.has(role)) overlay = row;
  });
}

const isRemoved = (row) => Boolean(row.element) && !row.element.deref()?.isConnected;

const looks = ([, , name, text, , rest]) => JSON.stringify([name, text, { ...rest?.states, active: undefined }]);

// Notes that the agent has been shown these rows. They are all that there is, unless `part` is given.
// With `marks`, it first sets `changed` on those that are new or differ, and adds a row for each
// dialog or menu that has closed and each item that was removed. `keyOf` gives the key that an
// element last had, and `elementOf` the element of a key.
export function noteShown(rows, { part, marks, keyOf, elementOf }) {
  trackRemovals(rows, elementOf);
  const now = byIdentity(rows);
  const cut = new Set(part?.cut.map(keyOf));
  for (const key of cut) now.delete(key);
  const isCovered = (element) => !now.has(keyOf(element)) && shown?.has(keyOf(element));
  const gone = part
    ? part.whole.flatMap((top) => (top instanceof Element ? [top, ...top.querySelectorAll("*")] : [])).filter(isCovered).map(keyOf)
    : [...(shown?.keys() ?? [])].filter((key) => !now.has(key));
  if (part && hasRemovedElements) shown?.forEach((row, key) => isRemoved(row) && gone.push(key));
  if (marks) markChanges(rows, now, gone, keyOf);
  last = { now, gone: part && gone, mutated, hasRemovedElements, refusals: [...refusals] };
  [mutated, hasRemovedElements] = [new Set(), false];
  refusals.clear();
  watch(document);
}

// Takes the rows that were never read for shown, so that only their changes are told.
export function noteRest(rows) {
  if (shown) shown = new Map([...byIdentity(rows), ...shown]);
}

// Adds the last reading to what was shown, or takes it back if it is to be made `again`.
export function concludeLast(again) {
  if (last && again) {
    hasRemovedElements ||= last.hasRemovedElements;
    last.mutated.forEach((element) => mutated.add(element));
    last.refusals.forEach(([field, message]) => refusals.set(field, message));
  } else if (last?.gone && shown) {
    last.gone.forEach((key) => shown.delete(key));
    last.now.forEach((row, identity) => shown.set(identity, row));
  } else if (last) shown = last.now;
  last = null;
}

function markChanges(rows, now, gone, keyOf) {
  for (const [identity, row] of now) {
    const before = shown?.get(identity);
    if (!before || looks(before) !== looks(row)) row[5] = { ...row[5], change: before ? "changed" : "new" };
  }
  // A script's own checks raise the event too. The browser gives the focus to the field that it complains of.
  for (const [field, message] of refusals) {
    const row = matches(field, ":focus") && now.get(keyOf(field));
    if (row) row[5] = { ...row[5], change: "changed", refusal: message };
  }
  const left = gone.map((key) => shown.get(key));
  const closed = left.filter(([, role]) => OVERLAYS.has(role));
  for (const [, role, name] of closed) rows.push([0, role, name, "", null, { change: "changed", states: { closed: true } }]);
  // A list that was drawn anew has its items still. One in a menu has gone with the menu.
  const remaining = new Set(rows.map((row) => row.words));
  const isInClosed = ({ overlay }) => overlay && gone.includes(overlay[4]);
  const removed = left.filter((row) => ITEMS.has(row[1]) && isRemoved(row) && row.words && !remaining.has(row.words) && !isInClosed(row));
  for (const row of removed.length > MOST_REMOVED ? [] : removed) {
    rows.push([0, row[1], "", row.words, null, { change: "changed", states: { removed: true } }]);
  }
}
