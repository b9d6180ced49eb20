// Counts the places outside any select where the page shows one of these labels by itself, as a tag.

import { TEXT_NODE, walk } from "../../../browser/js/lib/dom.js";

const words = (text) => text.replace(/[^\p{L}\p{N}]+/gu, " ").trim();

export default (select, labels) => {
  const wanted = labels.map(words).filter(Boolean);
  let count = 0;
  walk(select.ownerDocument, (node) => {
    const isLabel = node.nodeType === TEXT_NODE && wanted.some((each) => node.data.length < each.length + 200 && words(node.data) === each);
    if (isLabel && node.parentElement?.checkVisibility() && !node.parentElement.closest("select")) count++;
  });
  return count;
};
