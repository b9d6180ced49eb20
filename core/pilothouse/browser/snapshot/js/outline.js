// Builds a tree of what a person can see in a document, without what would only be repeated.

import { isBoxSeen, withoutTags } from "../../js/lib/seen-text.js";
import { isClickable, listenerOf } from "./clickable.js";
import { comboboxFor, onlyHoldsValue, selectBehind } from "./custom-selects.js";
import {
  attribute, childrenOf, drawnText, factsOf, firstChildOf, generatedText, isAriaHidden, isBlock,
  isDrawn, matches, nearest, nextSiblingOf, parentOf, takesRoom, tidy, wordSet,
} from "./element-style.js";
import { saysSomething } from "./hints.js";
import { aria, noteCustom } from "./internals.js";
import { isNamedByContent, isSeen, nameOf, nameOfHidden } from "./names.js";
import { controlsIn, isControl, isText, onlyText } from "./nodes.js";
import { putAwayWith } from "./put-away.js";
import { reading } from "./reading.js";
import { roleOf } from "./roles.js";
import { settings } from "./settings.js";
import { editorText, isEditor, rangeValue, surfaceOf, surfaceText } from "./values.js";

// These are told apart by their name, so it stays even if their children's text repeats it.
const KNOWN_BY_NAME = wordSet(
  "alertdialog application banner columnheader complementary contentinfo dialog document figure form grid " +
  "group listbox main menu menubar navigation radiogroup region rowheader search table tablist tabpanel " +
  "toolbar tree treegrid",
);
const RANGES = wordSet("meter progressbar slider spinbutton");
const SEALED = wordSet("button link img slider checkbox radio switch");
const DIALOGS = wordSet("dialog alertdialog");
const NO_PAGE = /^(image\/(?!svg)|video|audio|application\/(?!xhtml|xml))|\.(png|jpe?g|gif|webp|mp[34]|swf|pdf)([?#]|$)/i;

// `keyFor` gives the key of an element that has this role and name. `scope` is an element or null.
// To read only a part of the document, `childrenToRead` picks among an element's children.
export function outline(top, keyFor, scope, childrenToRead = childrenOf) {
  let count = 0;
  const root = { name: "", children: [] };
  const standIn = scope instanceof HTMLSelectElement ? comboboxFor(scope) : null;
  visit(top, root, scope === document.documentElement);
  return joinTexts(root.children);

  function visit(element, parent, within, away = null) {
    const facts = factsOf(element);
    if (facts.order) return; // it was owned from elsewhere
    facts.order = ++count;
    if (facts.display === "none" || (facts.tag === "select" && comboboxFor(element))) return parent.children.push(" ");
    within ||= element === scope || element === standIn;
    const drawn = isDrawn(element);
    if (drawn && facts.tag.includes("-")) noteCustom(element, facts.tag);
    if (drawn) away = putAwayWith(element, away);
    const inReach = drawn && !away;
    const node = inReach ? nodeFor(element, parent, within) : null;
    const holder = node ?? parent;
    const gap = isBlock(element) ? " " : "";
    const [start, hiddenBefore] = [holder.children.length, reading.hiddenCharacters];
    holder.children.push(inReach ? gap + seenGenerated(element, "::before", holder) : gap);
    for (const child of holder.role === "iframe" ? [] : childrenToRead(element)) {
      if (child instanceof Element) visit(child, holder, within, away);
      else if (drawn && !holder.native) holder.children.push(seenText(child, element, holder));
    }
    holder.children.push(inReach ? seenGenerated(element, "::after", holder) + gap : gap);
    if (facts.isSurface) {
      // Its text is the value of the field that takes its keys.
      holder.children.push(...controlsIn(holder.children.splice(start)));
      reading.hiddenCharacters = hiddenBefore;
    }
    if (node) parent.children.push(...simplify(node, parent));
  }

  function nodeFor(element, parent, within) {
    const facts = factsOf(element);
    const { tag, style } = facts;
    const input = tag === "label" ? hiddenInputOf(element) : null;
    const frame = isFrame(element, tag);
    let role = frame ? "iframe" : roleOf(input ?? element) || "generic";
    // Editors and disclosure triangles are controls, though they have no role.
    const editor = isEditor(element);
    // A custom select may mark its chosen text as a field, which nobody can enter.
    if (role === "textbox" && parent.role === "combobox" && !editor && !matches(element, "input, textarea, [tabindex]")) role = "generic";
    const roleless = (editor && attribute(element, "role") === null) || tag === "summary";
    const control = settings.controlRoles.has(role);
    if (role === "none" || (role === "generic" && !roleless && isRunOfText(element))) {
      const pointed = !parent.hasPointer && !parent.underPointer && !parent.sealed && style.cursor === "pointer";
      if (tag === "label" || !(pointed || listenerOf(element, "generic", parent))) return null;
      role = "generic";
    }
    if (tag === "input" && role === "textbox" && onlyHoldsValue(element)) return null;
    const isUsed = control || editor || roleless || parent.inControl;
    let { name, sources } = input ? { name: nameOfHidden(input, element), sources: [] } : nameOf(element, !isUsed);
    const label = role === "combobox" || role === "listbox" ? labelOfSelect(element, name, sources) : "";
    if (label) [name, sources] = [label, []];
    if (name && !isUsed && (reading.unseen || (role === "img" && !isBoxSeen(element)))) {
      if (role === "img") reading.hiddenCharacters += name.length;
      [name, sources] = ["", []];
    }
    // A table makes room for the text of its cells, which saves measuring them.
    const hasRoom = (name && facts.display.startsWith("table-")) || takesRoom(element);
    const hittable = hasRoom && (frame || style.pointerEvents !== "none");
    // A checkbox behind its label cannot be hit, but can be used.
    const keyed = hittable || (control && role !== "option" && !isAriaHidden(element));
    const native = (tag === "input" || tag === "textarea") && !/^(checkbox|radio|file)$/.test(element.type);
    if (DIALOGS.has(role)) reading.dialogs.push(element);
    parent.hasInner = true;
    return (facts.node = {
      element, role, name, sources, hittable, input, native,
      within: within || (input !== null && input === scope),
      editor: editor && hittable,
      roleless: roleless && hittable,
      hasPointer: hittable && style.cursor === "pointer",
      underPointer: parent.hasPointer || parent.underPointer,
      listens: hittable && !control && listenerOf(element, role, parent),
      inControl: isUsed,
      // Nothing within these is clicked by itself, unless it is a control. A drawing's shapes may be.
      sealed: parent.sealed || editor || tag === "label" || (SEALED.has(role) && !(role === "img" && tag === "svg")),
      // Its text is in a control's name, which keeps what only a screen reader gets.
      spoken: editor ? false : control ? !aria(element, "aria-label") && !attribute(element, "aria-labelledby") && isNamedByContent(role) : parent.spoken,
      unseen: frame && (reading.unseen || Math.min(element.clientWidth, element.clientHeight) <= 1 || !isBoxSeen(element)),
      key: keyed ? keyFor(element, role, frame ? "" : name) : null,
      value: valueOf(element, role, name, editor, native),
      clickable: false,
      hasInner: false,
      keepsOuterName: false,
      hiddenText: "",
      children: [],
    });
  }
}

// Returns a text node's text if a person can see it, and counts it otherwise.
function seenText(text, element, holder) {
  const data = drawnText(text, element);
  if (!holder.spoken && (reading.unseen ? data.trim() : !isSeen(text))) return leaveOut(data, element, holder);
  const drawn = withoutTags(data);
  reading.hiddenCharacters += (data.length - drawn.length) / 2; // each takes two code units
  return drawn;
}

function seenGenerated(element, side, holder) {
  const text = generatedText(element, side);
  if (!saysSomething(text) || holder.spoken) return text;
  const unseen = reading.unseen || getComputedStyle(element, side).opacity === "0" || (takesRoom(element) && !isBoxSeen(element));
  return unseen ? leaveOut(text, element, holder) : text;
}

function leaveOut(text, element, holder) {
  const isName = factsOf(element).tag === "label" && element.control;
  if (!isName) reading.hiddenCharacters += [...text.replace(/\s+/g, " ").trim()].length;
  holder.hiddenText += text;
  return " ";
}

// A custom select leaves its label on the native select, and may go by its own value instead.
// Returns that label's text, unless the element has a name from elsewhere, which `sources` gave.
function labelOfSelect(element, name, sources) {
  if (element instanceof HTMLSelectElement) return onlyHoldsValue(element) ? nameOfHidden(element) : "";
  const select = (factsOf(element).select = selectBehind(element));
  if (!select) return "";
  const isValue = sources.every((each) => each !== element && element.contains(each)) || name === tidy(select.selectedOptions[0]?.label ?? "");
  return isValue ? nameOfHidden(select, element) : "";
}

function isFrame(element, tag) {
  if (tag === "object") return element.contentWindow !== null;
  // An embed has no such property.
  if (tag === "embed") return Boolean(element.src) && !NO_PAGE.test(element.type || element.src);
  return tag === "iframe" || tag === "frame";
}

// Returns the input that a label stands for, if the label is all that a person sees of it.
function hiddenInputOf(label) {
  const { control } = label;
  if (!/^(checkbox|radio|file)$/.test(control?.type) || isDrawn(control) || factsOf(control).standIn || !takesRoom(label)) return null;
  if (label.querySelector("button, [role=button], [role=checkbox], [role=radio], [role=switch]")) return null;
  factsOf(control).standIn = label;
  return control;
}

// Returns { text, isTyped } for a control that has a value, and otherwise null.
function valueOf(element, role, name, editor, native) {
  if (RANGES.has(role) && !(native && element.type !== "range")) {
    const text = tidy(rangeValue(element, role));
    if (text) return { text, isTyped: role === "spinbutton" };
  }
  if (!native && !editor) return null;
  const surface = surfaceOf(element);
  if (surface) markSurface(surface);
  const text = surface ? surfaceText(surface) : native ? tidy(element.value) : editorText(element);
  const isCaption = text === name && /^(button|submit|reset|image)$/.test(element.type);
  return { text: isCaption || (reading.unseen && !native) ? "" : text, isTyped: true };
}

// A surface's text may be private, so it also goes from the names of the cells and rows around it.
function markSurface(surface) {
  factsOf(surface).isSurface = true;
  for (let outer = surface; outer; outer = parentOf(outer)) {
    const { node } = factsOf(outer);
    if (node?.sources.some((source) => nearest(source, (each) => each === surface))) Object.assign(node, { name: "", sources: [] });
  }
}

function isRunOfText(element) {
  const first = firstChildOf(element);
  return first instanceof Text && !nextSiblingOf(first) && /^(inline|contents)$/.test(factsOf(element).display);
}

function joinTexts(children) {
  const joined = [];
  let text = "";
  children.push(null);
  for (const child of children) {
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
  node.keepsOuterName = node.role === "generic" && !node.hasInner; // its text does not replace a name
  node.children = node.value ? controlsIn(node.children) : joinTexts(node.children);
  node.clickable = isClickable(node);
  const plain = node.role === "generic" && !node.roleless && !node.clickable;
  if (node.name && (onlyText(node) === node.name || node.input)) node.children = controlsIn(node.children);
  dropRepeatedName(node);
  const [first] = node.children;
  if (!node.name && !first && (plain || node.role === "img" || (node.hiddenText && !node.inControl))) return node.clickable ? [node] : [];
  if (node.role !== "generic" || node.roleless || node.children.length > 1) return [node];
  if (first?.role === "generic" && !first.name && !isControl(first) && onlyText(first)) node.children = first.children;
  if (node.clickable) return [node];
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
  if (!node.name) return;
  const { order } = factsOf(node.element);
  const sourceFacts = node.sources.map(factsOf).filter((each) => each.node?.hittable && each.node !== node);
  if (!node.hittable || !sourceFacts.length) return;
  if (!KNOWN_BY_NAME.has(node.role) && sourceFacts.every((each) => each.order > order && !each.node.keepsOuterName)) node.name = "";
  else for (const each of sourceFacts) each.node.keepsOuterName = false; // this name already has their text
}
