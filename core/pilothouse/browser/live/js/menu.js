// Replaces the list of a native select, which Chromium draws outside the page's picture. Its state
// is kept on the select, where both the text layer and the input scripts find it.

import { focusedElement, matches } from "../../js/lib/dom.js";
import { isDropDown, styleOf } from "./elements.js";

const MENU = Symbol.for("pilothouse.menu");
const MENU_STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8, End: 1e6, Home: -1e6 };
const OPENING_KEYS = new Set([" ", "Enter", "Alt+ArrowDown", "Alt+ArrowUp"]);
const TYPE_AHEAD_MS = 1000;

function listedOptions(select) {
  return [...select.options].filter((option) => styleOf(option).display !== "none");
}

function isEnabled(option) {
  return !matches(option, ":disabled");
}

export function openMenu() {
  const select = focusedElement();
  if (!select?.[MENU]) return null;
  const { x, y, width, height } = select.getBoundingClientRect();
  const options = listedOptions(select).map((option) => ({
    label: option.label,
    enabled: isEnabled(option),
    group: option.closest("optgroup")?.label ?? "",
  }));
  const highlighted = Math.max(listedOptions(select).indexOf(select[MENU].option), 0);
  return { x, y, width, height, options, highlighted };
}

function showMenu(select) {
  select.focus();
  select[MENU] = { option: select.selectedOptions[0], typed: "", typedAt: 0 };
  select.addEventListener("blur", () => delete select[MENU], { once: true });
}

function choose(select, option) {
  if (option && !isEnabled(option)) return;
  delete select[MENU];
  if (!option || option.selected) return;
  select.selectedIndex = option.index;
  select.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  select.dispatchEvent(new Event("change", { bubbles: true }));
}

function typeAhead(menu, choices, letter) {
  menu.typed += letter.toLowerCase();
  menu.typedAt = Date.now();
  // One letter, again and again, goes round the options that start with it.
  const cycling = [...menu.typed].every((typed) => typed === letter.toLowerCase());
  const prefix = cycling ? letter.toLowerCase() : menu.typed;
  const from = Math.max(choices.indexOf(menu.option) + (cycling ? 1 : 0), 0);
  const round = [...choices.slice(from), ...choices.slice(0, from)];
  return round.find((option) => option.label.toLowerCase().startsWith(prefix)) ?? menu.option;
}

function menuKey(select, key) {
  const menu = select[MENU];
  const choices = listedOptions(select).filter(isEnabled);
  if (Date.now() - menu.typedAt > TYPE_AHEAD_MS) menu.typed = "";
  if (Object.hasOwn(MENU_STEPS, key)) {
    const index = choices.indexOf(menu.option) + MENU_STEPS[key];
    menu.option = choices[Math.max(0, Math.min(index, choices.length - 1))];
  } else if (key === "Escape") {
    delete select[MENU];
  } else if (key.endsWith("Tab") || (OPENING_KEYS.has(key) && !(key === " " && menu.typed))) {
    choose(select, menu.option);
  } else if ([...key].length === 1) {
    menu.option = typeAhead(menu, choices, key);
  }
  return !key.endsWith("Tab");
}

// Handles a gesture that is for a menu. Returns true if it was, and so must not reach the page.
export function menuTakes(target, gesture) {
  const select = focusedElement();
  const pressed = gesture.action === "down" && gesture.button === "left";
  if (select?.[MENU]) {
    if (gesture.kind === "key") return menuKey(select, gesture.key);
    const picked = gesture.kind === "pick" && listedOptions(select)[gesture.index];
    if (picked) choose(select, picked);
    if (pressed) delete select[MENU];
    return gesture.action !== "up";
  }
  const opens = pressed || (gesture.kind === "key" && OPENING_KEYS.has(gesture.key));
  if (!opens || !isDropDown(target) || !isEnabled(target)) return false;
  showMenu(target);
  return true;
}
