// Computes accessible names, after accname 1.2 and HTML-AAM.

import { isPrivate } from "../../js/lib/private.js";
import { isBoxSeen, isTextSeen } from "../../js/lib/seen-text.js";
import {
  attribute, childrenOf, drawnText, factsOf, generatedText, isAriaHidden, isBlock, isDrawn, NEVER_DRAWN,
  referencedBy, tidy, wordSet,
} from "./element-style.js";
import { aria, nameFromBrowser } from "./internals.js";
import { reading } from "./reading.js";
import { HEADERS, MENU_ITEMS, roleOf } from "./roles.js";
import { settings } from "./settings.js";
import { isEditor } from "./values.js";

const PHRASING = "caption code deletion emphasis insertion mark paragraph strong subscript superscript time none";
const NAMELESS = wordSet(`${PHRASING} generic`);
const NAMED_BY_CONTENT = wordSet(`button cell checkbox heading link option radio row switch tab tooltip treeitem ${HEADERS} ${MENU_ITEMS}`);
// These have no name of their own from their content, but pass it up to an ancestor that has.
const TRANSPARENT = new Set(["", ...wordSet(`${PHRASING} contentinfo definition list listitem region rowgroup table term`)]);
const CAPTIONS = new Map(Object.entries({ fieldset: "legend", figure: "figcaption", table: "caption" }));
const LABELLABLE = wordSet("button input meter output progress select textarea");
const NO_NATIVE_NAME = wordSet("div span p li tr td th"); // the commonest, to save time
const TYPED_IN = wordSet("textbox searchbox spinbutton combobox");
const RANGES = wordSet("meter progressbar scrollbar slider spinbutton");

const HAS_VALUE = new Set([...TYPED_IN, ...RANGES, "listbox", "menu"]);

export const isNamedByContent = (role) => NAMED_BY_CONTENT.has(role);

export const labelsByRoot = new Map();

// Chromium's own `labels` walks the whole document for each control.
function labelsOf(control) {
  const root = control.getRootNode();
  if (!labelsByRoot.has(root)) {
    const index = labelsByRoot.set(root, new Map()).get(root);
    for (const label of root.querySelectorAll("label")) index.set(label.control, [...(index.get(label.control) ?? []), label]);
  }
  return labelsByRoot.get(root).get(control) ?? [];
}

const isPublic = (field) => (factsOf(field).public ??= !isPrivate(field));

const isHidden = (element) => !isDrawn(element) || isAriaHidden(element);
const firstOf = (...texts) => texts.find((text) => text?.trim()) ?? "";

// An element whose name is its content is asked about its texts twice.
export const isSeen = (text) => reading.seenTexts.get(text) ?? reading.seenTexts.set(text, isTextSeen(text)).get(text);

// Returns an element's name, and the elements that its text came from. A control's name may have
// text that only a screen reader gets, but a heading's or a cell's is only what a person sees.
export function nameOf(element, seenOnly = false) {
  if (NAMELESS.has(roleOf(element))) return { name: "", sources: [] };
  const naming = { subject: element, visited: new Set(), sources: [], seenOnly, hasCounter: false };
  const name = textAlternative(element, naming, {});
  const counted = naming.hasCounter && !element.querySelector("input, textarea, [contenteditable]") && nameFromBrowser(element);
  return { name: tidy(counted || name), sources: naming.sources };
}

// Returns the name of a field that is hidden. `standIn` is what is drawn in its place.
export function nameOfHidden(field, standIn = field) {
  const isLabel = standIn instanceof HTMLLabelElement;
  const naming = { subject: field, visited: new Set(isLabel ? [field] : [field, standIn]), sources: [] };
  const textOf = (elements, via) => elements.map((each) => textAlternative(each, naming, via)).join(" ");
  const stated = textOf(referencedBy(field, "aria-labelledby"), { label: true, reference: true });
  // A widget may point the field's label at itself, though only a native control can have one.
  const moved = () => (standIn.id ? [...standIn.getRootNode().querySelectorAll(`label[for="${CSS.escape(standIn.id)}"]`)] : []);
  const own = isLabel ? [standIn] : labelsOf(field);
  const labels = own.length ? own : moved();
  return tidy(firstOf(stated, attribute(field, "aria-label"), textOf(labels, { label: true }), attribute(field, "title")));
}

// Returns the text that an element adds to a name.
// `via` says how this element was reached: through a `label` or a caption, through a `reference`,
// and whether that label or reference is `hidden`, in which case hidden text counts.
function textAlternative(element, naming, via) {
  if (naming.visited.has(element) || NEVER_DRAWN.has(factsOf(element).tag)) return "";
  if (!via.hidden && isHidden(element)) return visibleParts(element, naming, via);
  const references = attribute(element, "aria-labelledby") === null ? [] : (element.ariaLabelledByElements ?? []);
  if (references.length && !via.reference) {
    const referenced = references.map((each) => textAlternative(each, naming, { label: true, reference: true, hidden: isHidden(each) })).join(" ");
    if (referenced.trim()) return referenced;
  }
  naming.visited.add(element);
  if (element !== naming.subject && isEditor(element) && element.textContent.trim() && !isPublic(element)) return settings.mask;
  const role = roleOf(element);
  const embedded = (element !== naming.subject || via.label) && !references.includes(element);
  const before = naming.sources.length;
  const stated =
    (embedded ? embeddedValue(element, role, naming, via) : null) ??
    (firstOf(element instanceof HTMLSlotElement ? "" : aria(element, "aria-label")) || null) ??
    (role === "none" || NO_NATIVE_NAME.has(factsOf(element).tag) ? null : nativeName(element, references.length > 0, naming, via));
  const fromOthers = naming.sources.length > before; // from a label, a caption or an option
  const text = stated ?? contentOrTitle(element, role, naming, via);
  if (text.trim() && !fromOthers) naming.sources.push(element);
  return text;
}

// Within an element that has `visibility: hidden`, a child may be visible again.
function visibleParts(element, naming, via) {
  if (factsOf(element).display === "none" || factsOf(element).style.visibility === "visible" || isAriaHidden(element)) return "";
  naming.visited.add(element);
  return childrenOf(element).map((child) => (child instanceof Element ? textAlternative(child, naming, via) : "")).join("");
}

// Returns a control's value, which stands for the control within another element's name.
function embeddedValue(control, role, naming, via) {
  if (!HAS_VALUE.has(role)) return null;
  const { tag } = factsOf(control);
  const typed = tag === "input" || tag === "textarea";
  if (typed && control.value && TYPED_IN.has(role) && !isPublic(control)) return settings.mask;
  if (role === "textbox" || role === "searchbox") return typed ? control.value : control.textContent;
  if (RANGES.has(role)) return attribute(control, "aria-valuetext") ?? attribute(control, "aria-valuenow") ?? attribute(control, "value") ?? "";
  if (role !== "combobox" && role !== "listbox") return "";
  const offered = () => [control, ...referencedBy(control, "aria-owns")].flatMap((list) => [...list.querySelectorAll("[role=option][aria-selected=true i]")]);
  const chosen = tag === "select" ? [...control.selectedOptions] : offered();
  if (!chosen.length && role === "combobox" && tag !== "select") return typed ? control.value : control.querySelector("input, [role=listbox]") ? "" : control.textContent;
  return chosen.map((option) => textAlternative(option, naming, via)).join(" ");
}

// Returns the name that HTML or SVG gives the element, or null if neither has a rule for it.
function nativeName(element, hasReferences, naming, via) {
  const { tag } = factsOf(element);
  const own = (name) => attribute(element, name);
  const type = tag === "input" ? element.type : "";
  const labelText = (label, reference = via.reference) => textAlternative(label, naming, { label: true, reference, hidden: via.hidden || isHidden(label) });
  const child = (wanted) => childrenOf(element).find((each) => each instanceof Element && factsOf(each).tag === wanted);
  if (/^(button|submit|reset)$/.test(type)) return firstOf(element.value, { submit: "Submit", reset: "Reset" }[type], own("title"));
  const labels = !hasReferences && (LABELLABLE.has(tag) || tag.includes("-")) ? labelsOf(element) : [];
  if (labels.length) return labels.map((label) => labelText(label, false)).filter(Boolean).join(" ");
  if (type === "file") return "Choose File";
  if (type === "image") return firstOf(own("alt"), own("title"), "Submit");
  if (tag === "img" && naming.seenOnly && !via.label && !isBoxSeen(element)) return "";
  if (tag === "img" || tag === "area") return firstOf(own("alt"), own("title"));
  if (LABELLABLE.has(tag) && tag !== "button" && !hasReferences) {
    const hinted = tag === "textarea" || /^(text|search|email|tel|url|number|password)$/.test(type);
    return firstOf(own("title"), hinted ? own("placeholder") : "");
  }
  if (tag === "option" || tag === "optgroup") return firstOf(own("label")) || null;
  const isSvg = element instanceof SVGElement;
  const caption = (isSvg || CAPTIONS.has(tag)) && child(isSvg ? "title" : CAPTIONS.get(tag));
  if (caption) return labelText(caption, via.reference || isSvg);
  if (tag === "fieldset" || tag === "figure") return firstOf(own("title"));
  return (tag === "table" ? own("summary") : isSvg ? own("xlink:title") : null) || null;
}

function contentOrTitle(element, role, naming, via) {
  const inner = element !== naming.subject;
  if (via.label || NAMED_BY_CONTENT.has(role) || (inner && TRANSPARENT.has(role)) || factsOf(element).tag === "summary") {
    let text = generatedText(element, "::before");
    for (const child of childrenOf(element)) {
      if (child instanceof Text) text += naming.seenOnly && !via.label && !isSeen(child) ? "" : drawnText(child, element);
      else text += isBlock(child) ? ` ${partOfName(child, naming, via)} ` : partOfName(child, naming, via);
    }
    text += generatedText(element, "::after");
    naming.hasCounter ||= factsOf(element).hasCounter;
    if (inner ? text : text.trim()) return text;
  }
  return role === "none" ? "" : firstOf(attribute(element, "title"));
}

// A control keeps its whole name within the name of a row or a cell.
function partOfName(element, naming, via) {
  if (!naming.seenOnly || !settings.controlRoles.has(roleOf(element))) return textAlternative(element, naming, via);
  naming.seenOnly = false;
  const text = textAlternative(element, naming, via);
  naming.seenOnly = true;
  return text;
}
