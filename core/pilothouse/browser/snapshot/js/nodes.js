// Looks into the nodes of an outline. A node's children are nodes and strings.

import { settings } from "./settings.js";

export const isText = (child) => typeof child === "string";
export const onlyText = (node) => (node.children.length === 1 && isText(node.children[0]) ? node.children[0] : "");
export const isControl = (node) => settings.controlRoles.has(node.role) || node.clickable || node.editor;

// Lists the outermost controls and frames among these children and below them.
export function controlsIn(children) {
  return children.flatMap((child) => (isText(child) ? [] : isControl(child) || child.role === "iframe" ? [child] : controlsIn(child.children)));
}

// Returns the text of these children and all below them, but for the nodes that are left out.
export function wordsOf(children, ...leftOut) {
  const texts = children.map((child) => (isText(child) ? child : leftOut.includes(child) ? "" : wordsOf(child.children, ...leftOut) || child.name));
  return texts.filter(Boolean).join(" ");
}
