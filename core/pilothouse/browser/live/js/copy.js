// Takes what a person copies, by key or with a page's own button, before it reaches the browser's
// clipboard.

import { focusedElement } from "../../js/lib/dom.js";
import { PRIVATE } from "../../js/lib/private.js";
import { isPassword, toJson } from "./elements.js";

const WATCH = Symbol.for("pilothouse.copyWatch");
const WATCH_MS = 5000; // as long as Chromium lets a page copy after a click
const LONGEST = 100000; // as MAX_CHARACTERS in helm_clipboard.py

function selectedText(target) {
  if (typeof target.selectionStart === "number") return target.value.slice(target.selectionStart, target.selectionEnd);
  return `${target.getRootNode().getSelection?.() ?? ""}` || `${getSelection()}`;
}

// Does what `command`, which is "copy" or "cut", would. Returns null if there is nothing to take.
function copyFrom(target, command) {
  const isField = target.localName === "input" || target.localName === "textarea";
  if (target[PRIVATE] === true || (isField && isPassword(target))) return selectedText(target) ? { secret: true } : null;
  // An editor has a selection of its own, which it gives only to this event.
  const clipboardData = new DataTransfer();
  const options = { clipboardData, bubbles: true, cancelable: true, composed: true };
  const isLeftToUs = target.dispatchEvent(new ClipboardEvent(command, options));
  const text = isLeftToUs ? selectedText(target) : clipboardData.getData("text/plain");
  if (!text) return !isLeftToUs && command === "cut" ? {} : null; // the page must not cut twice
  if (isLeftToUs && command === "cut" && text.length <= LONGEST) document.execCommand("delete");
  return { text: text.slice(0, 2 * LONGEST + 2) };
}

// Handles a key that copies or cuts. Returns null if the key is to go on to the page.
export function copyTakes(target, command) {
  const copied = copyFrom(target, command);
  return copied && { copied };
}

function replaceMethod(owner, name, replacement) {
  const original = owner[name];
  owner[name] = replacement;
  return () => {
    if (owner[name] === replacement) owner[name] = original;
  };
}

export function endWatch() {
  window[WATCH]?.end();
}

// Stands in for the page's ways to copy, for a few seconds from now.
export function watchPageCopy() {
  endWatch();
  let report;
  const copied = new Promise((resolve) => (report = resolve));
  const { execCommand } = Document.prototype;
  const undo = [
    replaceMethod(Document.prototype, "execCommand", function (command, ...rest) {
      if (!/^(copy|cut)$/i.test(command)) return execCommand.call(this, command, ...rest);
      const copy = copyFrom(focusedElement() ?? document.documentElement, command.toLowerCase());
      if (copy) report(copy);
      return !!copy?.text;
    }),
  ];
  const clipboard = navigator.clipboard && Object.getPrototypeOf(navigator.clipboard);
  if (clipboard) {
    const writeText = async (text) => report({ text: `${text}`.slice(0, 2 * LONGEST + 2) });
    const write = async ([item]) => writeText(await (await item.getType("text/plain")).text());
    undo.push(replaceMethod(clipboard, "writeText", writeText), replaceMethod(clipboard, "write", write));
  }
  const timer = setTimeout(endWatch, WATCH_MS);
  window[WATCH] = {
    copied,
    end() {
      clearTimeout(timer);
      for (const each of undo) each();
      delete window[WATCH];
      report({});
    },
  };
}

// Returns the first thing that the page copies while it is watched.
export async function nextPageCopy() {
  return toJson((await window[WATCH]?.copied) ?? {});
}
