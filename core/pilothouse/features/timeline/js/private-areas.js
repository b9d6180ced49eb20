// Lists what a picture of this document could show, and says where the chosen parts are drawn.

import { asksForSecret } from "../../../browser/js/lib/asks-for-secret.js";
import { takesText } from "../../../browser/js/lib/control-names.js";
import { TEXT_NODE, findAll, matches, openRoots } from "../../../browser/js/lib/dom.js";
import { spelledRuns } from "../../../browser/js/lib/screen-content.js";
import { listContents } from "../../capture/js/hide-secrets.js";

const DRAWN_ATTRIBUTES = ["alt", "label", "placeholder"];

// Returns the element that draws a text node or an attribute, or the element itself.
const elementOf = (node) => (node.nodeType === TEXT_NODE ? (node.parentElement ?? node.parentNode.host) : (node.ownerElement ?? node));

function boxesOf(node) {
  if (node.name === "href" && node.ownerElement) return [];
  const element = elementOf(node);
  const select = element.closest("select"); // which draws its options itself
  if (select) return [...select.getClientRects()];
  return node.nodeType === TEXT_NODE ? boxesOfContents(node) : [...element.getClientRects(), ...boxesOfContents(element)];
}

// Whether it shows where no box tells: in an open list, the browser's own message, or a drawing's copy.
function isDrawnElsewhere(node) {
  const element = elementOf(node);
  const isOpen = CSS.supports("selector(:open)") && element.closest("select:open");
  return isOpen || element.closest("defs, symbol") || (matches(element, ":focus") && element.validationMessage);
}

// Text may overflow its element, but not a field.
function boxesOfContents(node) {
  if (node.nodeType !== TEXT_NODE && matches(node, "input, textarea")) return [];
  const range = document.createRange();
  range.selectNodeContents(node);
  return [...range.getClientRects()];
}

export default () => {
  const { texts, fields, spread, listed } = listContents();
  for (const element of findAll(document, DRAWN_ATTRIBUTES.map((name) => `[${name}]`).join())) {
    for (const node of DRAWN_ATTRIBUTES.map((name) => element.getAttributeNode(name)).filter((each) => each?.value)) {
      texts.push(node);
      listed.texts.push(node.value);
    }
  }
  const values = () => JSON.stringify(fields.map((field) => field.value));
  const valuesThen = values();
  let hasChanged = false;
  const observer = new MutationObserver(() => (hasChanged = true));
  for (const root of openRoots(document)) observer.observe(root, { subtree: true, childList: true, characterData: true });
  return {
    ...listed,
    // By their kind, since a box of a code holds too little to be recognised.
    secret: fields.flatMap((field, index) => (takesText(field) && asksForSecret(field) ? [index] : [])),
    runs: spelledRuns().map((run) => run.map((node) => node.data).join("")),
    // Returns null if the document has changed since it was listed, is zoomed, or draws one elsewhere.
    boxes([replacements, privateFields, privateLines]) {
      const isZoomed = Math.abs(visualViewport.width - innerWidth) > 20 || visualViewport.offsetLeft || visualViewport.offsetTop;
      if (hasChanged || isZoomed || values() !== valuesThen) return null;
      const drawn = privateFields.map((index) => fields[index]).filter((field) => field.type !== "password");
      const nodes = [...replacements.map(([index]) => texts[index]), ...drawn, ...privateLines.map((index) => spread[index][0])];
      if (nodes.some(isDrawnElsewhere)) return null;
      return nodes.flatMap(boxesOf).map(({ x, y, width, height }) => [x, y, width, height]);
    },
    stop: () => observer.disconnect(),
  };
};
