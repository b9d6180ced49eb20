// Lists what a picture of this document could show, and says where the chosen parts are drawn.

import { asksForSecret } from "../../../browser/js/lib/asks-for-secret.js";
import { takesText } from "../../../browser/js/lib/control-names.js";
import { TEXT_NODE, findAll, matches, openRoots } from "../../../browser/js/lib/dom.js";
import { spelledRuns } from "../../../browser/js/lib/screen-content.js";
import { listContents } from "../../capture/js/hide-secrets.js";

const DRAWN_ATTRIBUTES = ["alt", "label", "placeholder"];
const SHADOW_PIXELS = 3; // the margin that is painted around a box

// Lists the texts that style sheets put before and after elements, each with its element.
const generatedTexts = () =>
  findAll(document, "*").flatMap((element) =>
    ["::before", "::after"].map((part) => [element, getComputedStyle(element, part).content]).filter(([, text]) => text.includes('"')),
  );

// Returns the element that draws a text node or an attribute, or the element itself.
const elementOf = (node) => (node.nodeType === TEXT_NODE ? (node.parentElement ?? node.parentNode.host) : (node.ownerElement ?? node));

function boxesOf(node) {
  if (node.name === "href" && node.ownerElement) return [];
  const element = elementOf(node);
  const select = element.closest("select"); // which draws its options itself
  if (select) return [...select.getClientRects()];
  return node.nodeType === TEXT_NODE ? boxesOfContents(node) : [...element.getClientRects(), ...boxesOfContents(element)];
}

// Whether it shows where no box tells: in an open list, the browser's own message, a drawing's copy or a far shadow.
function isDrawnElsewhere(node) {
  const element = elementOf(node);
  const isOpen = CSS.supports("selector(:open)") && element.closest("select:open");
  const offsets = getComputedStyle(element).textShadow.match(/[\d.]+(?=px)/g) ?? [];
  return isOpen || offsets.some((length) => length > SHADOW_PIXELS) || element.closest("defs, symbol") || (matches(element, ":focus") && element.validationMessage);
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
  for (const [element, text] of generatedTexts()) {
    texts.push(element);
    listed.texts.push(text);
  }
  // Nothing tells what a canvas shows.
  const canvases = findAll(document, "canvas").filter((each) => each.checkVisibility());
  const values = () => JSON.stringify(fields.map((field) => field.value));
  const valuesThen = values();
  let hasChanged = false;
  const observer = new MutationObserver(() => (hasChanged = true));
  for (const root of openRoots(document)) observer.observe(root, { subtree: true, childList: true, characterData: true });
  return {
    ...listed,
    // By their kind, since a box of a code holds too little to be recognised.
    secret: fields.flatMap((field, index) => (takesText(field) && asksForSecret(field) ? [index] : [])),
    canvases: canvases.length,
    runs: spelledRuns().map((run) => run.map((node) => node.data).join("")),
    // Returns null if the document has changed since it was listed, is zoomed, or draws one elsewhere.
    boxes([replacements, privateFields, privateLines]) {
      const isZoomed = Math.abs(visualViewport.width - innerWidth) > 20 || visualViewport.offsetLeft || visualViewport.offsetTop;
      if (hasChanged || isZoomed || values() !== valuesThen) return null;
      const drawn = privateFields.map((index) => fields[index]).filter((field) => field.type !== "password");
      const nodes = [...replacements.map(([index]) => texts[index]), ...drawn, ...privateLines.map((index) => spread[index][0])];
      const isPlaced = (element) => ["::before", "::after"].some((part) => /absolute|fixed/.test(getComputedStyle(element, part).position));
      const generated = replacements.map(([index]) => texts[index]).filter((node) => node instanceof Element);
      if (nodes.some(isDrawnElsewhere) || generated.some(isPlaced)) return null;
      return [...nodes, ...canvases].flatMap(boxesOf).map(({ x, y, width, height }) => [x, y, width, height]);
    },
    stop: () => observer.disconnect(),
  };
};
