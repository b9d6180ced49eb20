// Lists what a picture of this document could show, and says where the chosen parts are drawn.

import { TEXT_NODE, matches, openRoots } from "../../../browser/js/lib/dom.js";
import { spelledRuns } from "../../../browser/js/lib/screen-content.js";
import { listContents } from "../../capture/js/hide-secrets.js";

function boxesOf(node) {
  if (node.nodeType !== TEXT_NODE) return node.getClientRects ? [...node.getClientRects(), ...boxesOfContents(node)] : [];
  const select = node.parentElement?.closest("select"); // which draws its options itself
  return select ? [...select.getClientRects()] : boxesOfContents(node);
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
  const values = () => JSON.stringify(fields.map((field) => field.value));
  const valuesThen = values();
  let hasChanged = false;
  const observer = new MutationObserver(() => (hasChanged = true));
  for (const root of openRoots(document)) observer.observe(root, { subtree: true, childList: true, characterData: true });
  return {
    ...listed,
    runs: spelledRuns().map((run) => run.map((node) => node.data).join("")),
    // Returns null if the document has changed since it was listed, or is zoomed.
    boxes([replacements, privateFields, privateLines]) {
      const isZoomed = Math.abs(visualViewport.width - innerWidth) > 20 || visualViewport.offsetLeft || visualViewport.offsetTop;
      if (hasChanged || isZoomed || values() !== valuesThen) return null;
      const drawn = privateFields.map((index) => fields[index]).filter((field) => field.type !== "password");
      const nodes = [...replacements.map(([index]) => texts[index]), ...drawn, ...privateLines.map((index) => spread[index][0])];
      return nodes.flatMap(boxesOf).map(({ x, y, width, height }) => [x, y, width, height]);
    },
    stop: () => observer.disconnect(),
  };
};
