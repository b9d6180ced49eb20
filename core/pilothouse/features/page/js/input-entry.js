// Gets an input or a textarea ready for text, commits the text, and takes it out again.

import { pageActivity } from "../../../browser/js/lib/activity.js";
import { contains, matches, parentOf } from "../../../browser/js/lib/dom.js";
import { FOUND_FOCUSED } from "./focus.js";
import { isSurelyEnabled } from "./surely-enabled.js";

// The page cannot see what our isolated world keeps on an element.
const ENTRY = Symbol.for("pilothouse.entry");
const SUGGESTS = "[role=combobox], [aria-autocomplete]:not([aria-autocomplete=none]), [aria-haspopup]:not([aria-haspopup=false]), input[list]";
const CHOICES = "[role=listbox], [role=option], [role=menu], [role=menuitem], [role=grid], li, a[href]";

const hasFocus = (field) => field.getRootNode().activeElement === field;
const isShown = (element) => element.checkVisibility({ visibilityProperty: true });

// Sends what an on-screen keyboard sends around its text, for pages that listen only to keys.
function announceKey(field, type) {
  field.dispatchEvent(new KeyboardEvent(type, { key: "Unidentified", bubbles: true, cancelable: true, composed: true }));
}

// Starts to note the elements that the page adds or restyles while text goes into the field.
export function beginEntry(field) {
  field[ENTRY]?.observer.disconnect();
  const [added, changed] = [new Set(), new Set()];
  const note = (records) => {
    for (const { target, addedNodes } of records) {
      if (target !== field) changed.add(target);
      for (const node of addedNodes) if (node.nodeType === 1) added.add(node);
    }
  };
  const observer = new MutationObserver(note);
  for (const root of new Set([document, field.getRootNode()])) {
    observer.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter: ["class", "style", "hidden", "open"] });
  }
  field[ENTRY] = { observer, added, changed, flush: () => note(observer.takeRecords()) };
}

// Selects all the text, or puts the caret after it. Returns false if the field takes no text now.
export function prepare(field, replacing) {
  if (!hasFocus(field) || !isSurelyEnabled(field) || field.readOnly) return false;
  beginEntry(field);
  if (replacing) {
    announceKey(field, "keydown");
    field.select();
  } else {
    // setSelectionRange() throws for e-mail and number fields; this works for all.
    getSelection().modify("move", "forward", "documentboundary");
  }
  return hasFocus(field);
}

// Returns the value that the browser would make of a text in such an input, or "" if it refuses it.
export function normalForm(field, text) {
  const probe = document.createElement("input");
  for (const name of ["type", "min", "max", "step"]) {
    if (field.hasAttribute(name)) probe.setAttribute(name, field.getAttribute(name));
  }
  probe.value = text;
  return field.type === "color" && probe.value === "#000000" && !/^(#0{3,6}|black)$/i.test(text) ? "" : probe.value;
}

// Sets an input that a person sets by parts or with the mouse, such as a date or a slider.
export function setValue(field, value) {
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

// Replaces the characters from `start` to `end`, or all of them, as an edit that the page hears of.
export function replaceText(field, [text, start, end]) {
  field.focus();
  if (!hasFocus(field)) return;
  if (start === undefined) field.select();
  else field.setSelectionRange(start, end);
  document.execCommand(text ? "insertText" : "delete", false, text);
}

function offersChoices(field, { added, changed }) {
  if (field.closest(SUGGESTS) || matches(field, "[type=search], [role=searchbox]")) return true;
  if (matches(field, "[type=number], [role=spinbutton]")) return false;
  const typed = (field.value ?? field.textContent).trim().toLowerCase();
  return [...added, ...changed].some((each) => {
    if (each.nodeType !== 1 || contains(each, field) || field.contains(each) || !isShown(each)) return false;
    const text = each.innerText?.trim().toLowerCase();
    if (!text || each.closest("[role=alert]")) return false;
    if (matches(each, CHOICES) || each.querySelector(CHOICES)) return true;
    if (added.has(each) && getComputedStyle(each).cursor === "pointer") return true;
    return each.childElementCount > 0 && /\p{L}/u.test(typed) && text.includes(typed);
  });
}

// An editor for a cell or a title comes with the focus, has no label or button to send it, and ends
// when it is left.
function mayEndWhenLeft(field) {
  const { valueAsNumber, value, ariaValueMin, ariaValueMax, validity } = field;
  const amount = valueAsNumber || Number(value);
  const isOutOfRange = validity?.rangeOverflow || validity?.rangeUnderflow || amount < (ariaValueMin ?? amount) || amount > (ariaValueMax ?? amount);
  const isOrdinary = field.labels?.length || field.autofocus || field.form?.querySelector("[type=submit], button:not([type])");
  return !!field[FOUND_FOCUSED] && !isOrdinary && !isOutOfRange;
}

// Runs `act`, and keeps the events of these types from the page.
function unheard(field, types, act) {
  const stop = new AbortController();
  for (const root of [window, field.getRootNode()]) {
    for (const type of types) {
      root.addEventListener(type, (event) => event.stopImmediatePropagation(), { capture: true, signal: stop.signal });
    }
  }
  act();
  stop.abort();
}

// The focus goes to the field's parent, since a popup closes if it goes anywhere outside.
async function leaveAndReturn(field, { added, changed }) {
  const shown = [...added, ...changed].filter((each) => each.nodeType === 1 && isShown(each));
  const parent = field.parentElement;
  const borrowed = parent && !parent.hasAttribute("tabindex");
  if (borrowed) parent.tabIndex = -1;
  unheard(field, ["focus", "focusin"], () => parent?.focus({ preventScroll: true }));
  if (hasFocus(field)) field.blur();
  for (let turn = 0; turn < 5; turn++) await null; // frameworks redraw in microtasks
  const active = field.getRootNode().activeElement;
  if (!active || active === parent || active === document.body) {
    // A page that heard of the return might empty the field, reformat it or hide its message. One
    // that has hidden something must hear of it, and so must an editor that keeps its own state.
    const mustHear = field.isContentEditable || shown.some((each) => each.isConnected && !isShown(each));
    const hidden = mustHear ? [] : ["focus", "focusin", "blur", "focusout"];
    unheard(field, hidden, () => field.focus({ preventScroll: true }));
  }
  if (borrowed) parent.removeAttribute("tabindex");
}

// Makes the browser send `change`, and `blur` too unless that would close what the next action
// needs. The field has the focus again afterwards. With `ifStill`, it does nothing and returns null
// while the page has yet to react to the text, since a list of suggestions may be on its way.
export async function commit(field, ifStill) {
  if (!field[ENTRY]) beginEntry(field); // the page has drawn it anew
  const entry = field[ENTRY];
  if (!entry.hasKeyUp && hasFocus(field)) announceKey(field, "keyup");
  entry.hasKeyUp = true;
  const { timers, due } = pageActivity();
  if (ifStill && (timers || due > performance.now() || !field.isConnected)) return null;
  entry.flush();
  entry.observer.disconnect();
  const result = { value: field.value ?? "", left: false, may_end: false, page_changed: entry.changed.size > 0 };
  entry.around = [];
  for (let each = parentOf(field); each; each = parentOf(each)) entry.around.push(each);
  if (!hasFocus(field)) return result;
  const hasChoices = offersChoices(field, entry);
  result.may_end = !hasChoices && mayEndWhenLeft(field);
  result.left = !hasChoices && !result.may_end;
  if (result.left) {
    await leaveAndReturn(field, entry);
  } else if (!field.isContentEditable) {
    unheard(field, ["blur", "focusout", "focus", "focusin"], () => {
      field.blur();
      if (!field.getRootNode().querySelector(":focus")) field.focus({ preventScroll: true });
    });
  }
  return result;
}

// Returns the text that is shown where a committed field was, or null if the field is still there.
export function textInPlace(field) {
  if (isShown(field)) return null;
  return field[ENTRY]?.around.find(isShown)?.innerText ?? "";
}
