// Turns an outline into the rows that the hub reads.

import { markOf, UNKNOWN } from "../../js/lib/private.js";
import { spannedColumnsBefore } from "../../js/lib/table-spans.js";
import { choicesBeside } from "./custom-selects.js";
import { attribute, boxOf, factsOf, tidy } from "./element-style.js";
import { hintFor, saysSomething } from "./hints.js";
import { findModal, isInFront } from "./modal.js";
import { isControl, isText, onlyText, wordsOf } from "./nodes.js";
import { reading } from "./reading.js";
import { statesOf } from "./roles.js";
import { settings } from "./settings.js";

// Lists the nodes in document order. The list is flat, so that no depth is too much for a parser.
export function flatten(top, boxes) {
  const modal = findModal(reading.dialogs);
  const rows = [];
  addRows(top, 0, modal && true);
  return rows;

  function addRows(children, depth, behindModal) {
    for (const node of children) {
      if (isText(node)) {
        rows.push([depth, "text", "", node, null, { behind_modal: behindModal }]);
        continue;
      }
      const { element, role } = node;
      const text = onlyText(node);
      const control = isControl(node);
      const { value = text, marked } = node.value ? maskedValue(node) : {};
      const box = boxes && boxOf(element);
      const behind = (modal && !isInFront(element, modal)) || undefined;
      rows.push([depth, role, node.name, value, node.key, {
        states: statesOf(node.input ?? element, role),
        clickable: node.clickable || undefined,
        only_listens: (node.clickable && !node.roleless && (!node.hasPointer || node.underPointer)) || undefined,
        editable: node.editor || undefined,
        within: node.within || undefined,
        marked,
        hint: control && !saysSomething(node.name || wordsOf(node.children)) ? tidy(node.hiddenText).slice(0, 60) || hintFor(element, node.editor) : undefined,
        choices: (role === "combobox" && choicesBeside(element)) || undefined,
        modal: element === modal || undefined,
        behind_modal: behind,
        inert: ((control || role === "iframe") && factsOf(element).style.interactivity === "inert") || undefined,
        unseen: node.unseen || undefined,
        embedded: (role === "iframe" && !factsOf(element).tag.endsWith("frame")) || undefined,
        row_place: role === "row" ? placeOfRow(element) : undefined,
        spanned_before: role === "cell" || role === "columnheader" || role === "rowheader" ? spannedColumnsBefore(element, reading.spans) : undefined,
        url: role === "link" ? addressOf(element) : undefined,
        box: box ? Object.fromEntries(["x", "y", "width", "height"].map((side) => [side, Math.round(box[side])])) : undefined,
      }]);
      if (!text && value !== settings.mask) addRows(node.children, depth + 1, behind);
    }
  }
}

// `marked` leaves the question to the hub, since the page's world did not answer it.
function maskedValue({ element, value: { text, isTyped } }) {
  const mark = text && isTyped && (element.type === "password" || markOf(element));
  return mark === UNKNOWN ? { value: text, marked: true } : { value: mark ? settings.mask : text };
}

function placeOfRow(row) {
  const index = attribute(row, "aria-rowindex");
  return index ? `${index} ${Math.round(boxOf(row).top)}` : undefined;
}

function addressOf(link) {
  const address = attribute(link, "href");
  if (address === null) return undefined;
  try {
    return new URL(address, link.baseURI).href.replace(/^(data:[^,]*,).*/s, "$1…");
  } catch {
    return address;
  }
}
