// Builds a tree of what a person can see or hear in a document, without what would only be
// repeated.

import {
  attribute, childrenOf, factsOf, firstChildOf, generatedText, isAriaHidden, isBlock, isDrawn,
  nextSiblingOf, takesRoom, tidy, wordSet,
} from "./element-style.js";
import { nameOf } from "./names.js";
import { roleOf } from "./roles.js";
import { settings } from "./settings.js";

// These are told apart by their name, so it stays even if their children's text repeats it.
const KNOWN_BY_NAME = wordSet(
  "alertdialog application banner columnheader complementary contentinfo dialog document figure form grid " +
  "group listbox main menu menubar navigation radiogroup region rowheader search table tablist tabpanel " +
  "toolbar tree treegrid",
);
export const isText = (child) => typeof child === "string";
export const onlyText = (node) => (node.children.length === 1 && isText(node.children[0]) ? node.children[0] : "");

// `keyFor` gives the key of an element that has this role and name. `scope` is an element or null.
// To read only a part of the document, `childrenToRead` picks among an element's children.
export function outline(top, keyFor, scope, childrenToRead = childrenOf) {
  let count = 0;
  const root = { name: "", children: [] };
  visit(top, root, scope === document.documentElement);
  return joinTexts(root.children);

  function visit(element, parent, within) {
    const facts = factsOf(element);
    if (facts.order) return; // it was owned from elsewhere
    facts.order = ++count;
    if (facts.display === "none") return parent.children.push(" ");
    within ||= element === scope;
    const drawn = isDrawn(element);
    const node = drawn ? nodeFor(element, parent, within) : null;
    const holder = node ?? parent;
    const gap = isBlock(element) ? " " : "";
    const showsText = drawn && holder.role !== "textbox";
    holder.children.push(drawn ? gap + generatedText(element, "::before") : gap);
    for (const child of holder.role === "iframe" ? [] : childrenToRead(element)) {
      if (child instanceof Element) visit(child, holder, within);
      else if (showsText) holder.children.push(child.data);
    }
    holder.children.push(drawn ? generatedText(element, "::after") + gap : gap);
    if (node) parent.children.push(...simplify(node, parent));
  }

  function nodeFor(element, parent, within) {
    const facts = factsOf(element);
    const { tag, style } = facts;
    const isFrame = tag === "iframe" || tag === "frame";
    const role = isFrame ? "iframe" : roleOf(element) || "generic";
    // Editors and disclosure triangles are controls, though they have no role.
    const editor = attribute(element, "contenteditable") !== null && attribute(element, "role") === null && element.isContentEditable;
    const roleless = editor || tag === "summary";
    if (role === "none" || (role === "generic" && !roleless && isRunOfText(element))) return null;
    const { name, sources } = isFrame ? { name: "", sources: [] } : nameOf(element);
    const hittable = takesRoom(element) && (isFrame || style.pointerEvents !== "none");
    const hasPointer = hittable && style.cursor === "pointer";
    // A checkbox behind its label cannot be hit, but can be used.
    const keyed = hittable || (settings.controlRoles.has(role) && role !== "option" && !isAriaHidden(element));
    const valued = (tag === "input" || tag === "textarea") && !/^(checkbox|radio|file)$/.test(element.type);
    parent.hasInner = true;
    return (facts.node = {
      element, role, name, sources, hittable, hasPointer, within,
      editor: editor && hittable,
      roleless: roleless && hittable,
      underPointer: parent.hasPointer || parent.underPointer,
      key: keyed ? keyFor(element, role, name) : null,
      children: valued ? [element.type === "password" && element.value ? settings.mask : element.value] : [],
    });
  }
}

function isRunOfText(element) {
  const first = firstChildOf(element);
  return first instanceof Text && !nextSiblingOf(first) && /^(inline|contents)$/.test(factsOf(element).display);
}

function joinTexts(children) {
  const joined = [];
  let text = "";
  for (const child of [...children, null]) {
    if (isText(child)) {
      text += child;
      continue;
    }
    if (text && (text = tidy(text))) joined.push(text);
    if (child) joined.push(child);
    text = "";
  }
  return joined;
}

// Returns what stands for a node in its parent, once its children are known: itself, its child or nothing.
function simplify(node, parent) {
  const plain = node.role === "generic" && !node.roleless;
  node.keepsOuterName = node.role === "generic" && !node.hasInner; // its text does not replace a name
  node.children = joinTexts(node.children);
  if (onlyText(node) === node.name && node.name) node.children = [];
  dropRepeatedName(node);
  const [first] = node.children;
  if (!node.name && !first && (plain || node.role === "img")) return node.hasPointer && !node.underPointer ? [node] : [];
  if (!plain || node.children.length > 1) return [node];
  if (first?.role === "generic" && !first.name && !first.roleless && onlyText(first)) node.children = first.children;
  const label = node.name ? !first && node.name : onlyText(node);
  if (label && label === parent.name) {
    node.keepsOuterName = true;
    return [];
  }
  return !node.name && node.children[0].hittable ? node.children : [node];
}

// Drops a name that the node's children repeat. A row's name is the text of its cells, which have
// lines of their own.
function dropRepeatedName(node) {
  const { order } = factsOf(node.element);
  const sourceFacts = node.sources.map(factsOf).filter((each) => each.node?.hittable && each.node !== node);
  if (!node.hittable || !sourceFacts.length) return;
  if (!KNOWN_BY_NAME.has(node.role) && sourceFacts.every((each) => each.order > order && !each.node.keepsOuterName)) node.name = "";
  else for (const each of sourceFacts) each.node.keepsOuterName = false; // this name already has their text
}
