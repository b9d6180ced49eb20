// Accessible names, after accname 1.2 and HTML-AAM.

const PHRASING = "caption code definition deletion emphasis insertion mark paragraph strong subscript superscript term time none";
const NAMELESS = words(`${PHRASING} generic`);
const NAMED_BY_CONTENT = words(`button cell checkbox heading link option radio row switch tab tooltip treeitem ${HEADERS} ${MENU_ITEMS}`);
// These have no name of their own from their content, but pass it up to an ancestor that has.
const TRANSPARENT = new Set(["", ...words(`${PHRASING} contentinfo list listitem region rowgroup table`)]);
const CAPTIONS = new Map(Object.entries({ fieldset: "legend", figure: "figcaption", table: "caption" }));
const LABELLABLE = words("button input meter output progress select textarea");
const TYPED_IN = words("textbox searchbox spinbutton combobox");
const RANGES = words("meter progressbar scrollbar slider spinbutton");

const labelsByRoot = new Map();

// Chromium's own `labels` walks the whole document for each control.
function labelsOf(control) {
  const root = control.getRootNode();
  if (!labelsByRoot.has(root)) {
    const index = labelsByRoot.set(root, new Map()).get(root);
    for (const label of root.querySelectorAll("label")) index.set(label.control, [...(index.get(label.control) ?? []), label]);
  }
  return labelsByRoot.get(root).get(control) ?? [];
}

// Only the page's own world knows which fields are private. One that it does not vouch for may be.
function isPublic(field) {
  const asking = new Event("pilothouse-is-public", { composed: true, cancelable: true });
  return (about(field).public ??= field.type !== "password" && !dispatch.call(field, asking));
}

const isHidden = (element) => !isDrawn(element) || isAriaHidden(element);
const firstOf = (...texts) => texts.find((text) => text?.trim()) ?? "";

// The name, and the elements that gave words to it.
function nameOf(element) {
  if (NAMELESS.has(roleOf(element))) return { name: "", sources: [] };
  const naming = { subject: element, heard: new Set(), sources: [] };
  return { name: tidy(say(element, naming, {})), sources: naming.sources };
}

// `way` says how this element was reached: through a `label` or a caption, through a `reference`,
// and whether what was so pointed at is `hidden`, in which case hidden words count.
function say(element, naming, way) {
  if (naming.heard.has(element) || NEVER_DRAWN.has(about(element).tag)) return "";
  if (!way.hidden && isHidden(element)) return "";
  const references = element.ariaLabelledByElements ?? referents(element, "aria-labelledby");
  if (references.length && !way.reference) {
    const told = references.map((each) => say(each, naming, { label: true, reference: true, hidden: isHidden(each) })).join(" ");
    if (told) return told;
  }
  naming.heard.add(element);
  const role = roleOf(element);
  const embedded = (element !== naming.subject || way.label) && !references.includes(element);
  const before = naming.sources.length;
  const stated =
    (embedded ? setting(element, role, naming, way) : null) ??
    (firstOf(attribute(element, "aria-label")) || null) ??
    (role === "none" ? null : nativeName(element, references.length > 0, naming, way));
  const borrowed = naming.sources.length > before; // from a label, a caption or an option
  const text = stated ?? contentOrTitle(element, role, naming, way);
  if (text.trim() && !borrowed) naming.sources.push(element);
  return text;
}

// A control within another's name stands for what it is set to.
function setting(control, role, naming, way) {
  const { tag } = about(control);
  const typed = tag === "input" || tag === "textarea";
  if (typed && control.value && TYPED_IN.has(role) && !isPublic(control)) return MASK;
  if (role === "textbox" || role === "searchbox") return typed ? control.value : control.textContent;
  if (RANGES.has(role)) return attribute(control, "aria-valuetext") ?? attribute(control, "aria-valuenow") ?? attribute(control, "value") ?? "";
  if (role !== "combobox" && role !== "listbox") return role === "menu" ? "" : null;
  const offered = () => [control, ...referents(control, "aria-owns")].flatMap((list) => [...list.querySelectorAll("[role=option][aria-selected=true i]")]);
  const chosen = tag === "select" ? [...control.selectedOptions] : offered();
  return typed && !chosen.length ? control.value : chosen.map((option) => say(option, naming, way)).join(" ");
}

// What HTML or SVG names the element by, or null if it says nothing of that.
function nativeName(element, hasReferences, naming, way) {
  const { tag } = about(element);
  const own = (name) => attribute(element, name);
  const type = tag === "input" ? element.type : "";
  const quote = (label, reference = way.reference) => say(label, naming, { label: true, reference, hidden: way.hidden || isHidden(label) });
  const child = (wanted) => childrenOf(element).find((each) => each instanceof Element && about(each).tag === wanted);
  if (/^(button|submit|reset)$/.test(type)) return firstOf(element.value, { submit: "Submit", reset: "Reset" }[type], own("title"));
  const labels = !hasReferences && (LABELLABLE.has(tag) || tag.includes("-")) ? labelsOf(element) : [];
  if (labels.length) return labels.map((label) => quote(label, false)).filter(Boolean).join(" ");
  if (type === "file") return "Choose File";
  if (type === "image") return firstOf(own("alt"), own("title"), "Submit");
  if (tag === "img" || tag === "area") return firstOf(own("alt"), own("title"));
  if (LABELLABLE.has(tag) && tag !== "button" && !hasReferences) {
    const hinted = tag === "textarea" || /^(text|search|email|tel|url|number|password)$/.test(type);
    return firstOf(own("title"), hinted ? own("placeholder") : "");
  }
  if (tag === "option" || tag === "optgroup") return firstOf(own("label")) || null;
  const drawing = element instanceof SVGElement;
  const caption = (drawing || CAPTIONS.has(tag)) && child(drawing ? "title" : CAPTIONS.get(tag));
  if (caption) return quote(caption, way.reference || drawing);
  if (tag === "fieldset" || tag === "figure") return firstOf(own("title"));
  return (tag === "table" ? own("summary") : drawing ? own("xlink:title") : null) || null;
}

function contentOrTitle(element, role, naming, way) {
  const inner = element !== naming.subject;
  if (way.label || NAMED_BY_CONTENT.has(role) || (inner && TRANSPARENT.has(role)) || about(element).tag === "summary") {
    let text = generated(element, "::before");
    for (const child of childrenOf(element)) {
      if (child instanceof Text) text += child.data;
      else text += isBlock(child) ? ` ${say(child, naming, way)} ` : say(child, naming, way);
    }
    text += generated(element, "::after");
    if (inner ? text : text.trim()) return text;
  }
  return role === "none" ? "" : firstOf(attribute(element, "title"));
}
