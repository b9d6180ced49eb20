// Draws what is around and over the picture. Words from pages and agents go in as text only.

import { holdTaps } from "./tap-guard.js";

const TOAST_MS = 5000;

export const byId = (id) => document.getElementById(id);

const drawn = new Map();

// Tells whether a value differs from the last one of that name.
// Redrawing what has not changed would lose a click or a half-typed answer.
export function changed(name, value) {
  const json = JSON.stringify(value ?? null);
  return drawn.get(name) !== json && Boolean(drawn.set(name, json));
}

function make(tag, role, text, selected, onClick) {
  const element = Object.assign(document.createElement(tag), { role, textContent: text });
  element.ariaSelected = selected;
  element.addEventListener("mousedown", (event) => event.preventDefault());
  element.addEventListener("click", onClick);
  return element;
}

let toastTimer;

export function toast(text) {
  Object.assign(byId("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), TOAST_MS);
}

// A user name in front of the host is left out, since it can pose as a host.
function splitAddress(url) {
  const parts = /^(https?:\/\/)(?:[^/]*@)?([^/]*)(.*)$/s.exec(url);
  return parts ? [parts[1] + parts[2], parts[3]] : ["", url];
}

export function showAddress(url = "") {
  [byId("site").textContent, byId("path").textContent] = splitAddress(url);
  byId("address").title = url;
}

export function showTabs(tabs, held, onSwitch) {
  if (!changed("tabs", [tabs, held])) return;
  const buttons = tabs.map((tab) => {
    const button = make("button", "tab", tab.title || tab.url, tab.active, () => onSwitch(tab.id));
    return Object.assign(button, { disabled: !held });
  });
  byId("tabs").replaceChildren(...buttons);
  byId("tabs").hidden = tabs.every((tab) => tab.active);
}

// Shows the fields that the person has typed into, and what became of their keys.
export function showTakeOver(takeOver, onRelease) {
  const { fields = [], keys_waiting: waiting, loss, code } = takeOver ?? {};
  const stall = waiting ? `The page is not answering. Keys that wait for it, in order: ${waiting}.` : "";
  const trouble = stall || (loss ? `${loss} Check the field.` : "");
  Object.assign(byId("input-trouble"), { textContent: trouble, hidden: !trouble });
  if (changed("code", code)) {
    byId("code").hidden = !code;
    byId("remove-code").hidden = code === "lasting";
    byId("code-text").textContent = code === "lasting"
      ? "It could read what you type, and a reload would only run it again."
      : "It could read what you type. A reload removes it, and keeps what the fields hold.";
    if (code === "removable") byId("remove-code").focus();
  }
  byId("typed").hidden = !takeOver;
  if (!changed("fields", fields)) return;
  byId("fields").replaceChildren(...fields.toReversed().map(({ id, label, releasable, released }) => {
    const text = releasable ? `${released ? "Hide" : "Release"} ${label}` : label;
    const button = make("button", null, text, null, () => onRelease(id, !released));
    return Object.assign(button, { ariaPressed: released, disabled: !releasable });
  }));
}

export function showDialog(tab, held) {
  const dialog = tab?.dialog;
  if (!changed("dialog", [tab?.id, dialog, held])) return;
  byId("dialog").hidden = !dialog;
  const leaving = dialog?.kind === "beforeunload";
  byId("dialog-title").textContent = dialog ? `${splitAddress(tab.url)[0] || "The page"} says` : "";
  byId("dialog-message").textContent = leaving
    ? "Leave this page? Changes may not be saved."
    : (dialog?.message ?? "");
  byId("dialog-text").value = byId("dialog-text").defaultValue = dialog?.default_text ?? "";
  byId("dialog-text").hidden = !held || dialog?.kind !== "prompt";
  byId("dialog-buttons").hidden = !held;
  byId("dismiss").hidden = dialog?.kind === "alert";
  if (!dialog || !held) return;
  holdTaps(); // it may look just like the last one
  byId(dialog.kind === "prompt" ? "dialog-text" : "accept").focus();
  if (dialog.kind === "prompt") byId("dialog-text").select();
}

function makeGroup(label) {
  const group = Object.assign(document.createElement("div"), { role: "group", ariaLabel: label });
  group.append(Object.assign(document.createElement("small"), { textContent: label, ariaHidden: true }));
  return group;
}

// Shows the list of a native select. `box` is where the select is on this screen.
export function showMenu(menu, box, onPick) {
  if (!changed("menu", menu)) return;
  const list = byId("menu");
  list.replaceChildren();
  let parent = list;
  const options = (menu?.options ?? []).map(({ label, enabled, group }, index) => {
    if (group !== (menu.options[index - 1]?.group ?? "")) parent = group ? list.appendChild(makeGroup(group)) : list;
    const option = make("div", "option", label, index === menu.highlighted, () => onPick(index));
    return parent.appendChild(Object.assign(option, { ariaDisabled: !enabled, className: enabled ? "" : "off" }));
  });
  list.hidden = !menu;
  if (!menu) return;
  placeMenu(box);
  options[menu.highlighted]?.scrollIntoView({ block: "nearest" });
}

export function placeMenu(box) {
  const list = byId("menu");
  const room = list.parentElement.getBoundingClientRect();
  const within = (wanted, most) => `${Math.max(4, Math.min(wanted, most - 4))}px`;
  list.style.left = within((box?.left ?? 0) - room.left, room.width - list.offsetWidth);
  list.style.top = within((box?.bottom ?? 0) - room.top, room.height - list.offsetHeight);
}
