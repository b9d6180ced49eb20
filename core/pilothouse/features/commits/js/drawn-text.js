// Reads a box's text together with what style sheets add to it, such as an amount's sign or unit.

import { contentText } from "../../../browser/js/lib/content-text.js";
import { ELEMENT_NODE, TEXT_NODE, matches } from "../../../browser/js/lib/dom.js";

const MOST_ELEMENTS = 1500;

function generated(element, side) {
  const style = getComputedStyle(element, side);
  const text = contentText(style).replace(/\p{Co}/gu, "").replace(/\s+/g, " ");
  if (!text || /absolute|fixed/.test(style.position) || style.webkitTextSecurity !== "none") return "";
  return style.display === "inline" ? text : ` ${text} `;
}

// Returns `innerText` with those additions, and with the same line breaks.
export function drawnText(box) {
  const plain = box.innerText ?? "";
  let [drawn, at, waiting, budget] = ["", 0, "", MOST_ELEMENTS];

  // Follows a text node through `plain`, which may have another case and other spaces.
  function pass(node) {
    for (const word of node.data.match(/\S+/g) ?? []) {
      const start = at + Math.max(plain.slice(at, at + 200).search(/\S/), 0);
      if (plain.slice(start, start + word.length).toLowerCase() !== word.toLowerCase()) return;
      drawn += plain.slice(at, start) + waiting + plain.slice(start, start + word.length);
      [at, waiting] = [start + word.length, ""];
    }
  }

  function visit(element) {
    if (budget-- < 0 || matches(element, "textarea")) return;
    const style = getComputedStyle(element);
    if (style.display === "none") return;
    const [start, pending] = [at, waiting];
    waiting += generated(element, "::before");
    for (const child of element.childNodes) {
      if (child.nodeType === TEXT_NODE && style.visibility === "visible") pass(child);
      else if (child.nodeType === ELEMENT_NODE) visit(child);
    }
    const after = generated(element, "::after");
    if (at > start) [drawn, waiting] = [drawn + waiting + after, ""];
    // What an empty element draws goes with the word that it touches.
    else if (style.display !== "inline") waiting = pending;
    else if (pending || !at || /\s/.test(plain[at] ?? "") && !/\S$/.test(element.previousSibling?.textContent ?? "")) waiting += after;
    else [drawn, waiting] = [drawn + waiting + after, ""];
  }

  visit(box);
  return drawn + plain.slice(at);
}
