// Collects what healing needs to know of a control beyond the accessibility tree, in the shape of
// `ElementFacts`. Stored fingerprints hash parts of it.

import { childrenOf, contains, findAll, matches, parentOf } from "../../../browser/js/lib/dom.js";

export default function elementFacts(target) {
  const PRESSED = "a[href], button, summary, [role=button], [role=link], [role=menuitem], [role=tab]";
  const hasPointer = (node) => getComputedStyle(node).cursor === "pointer";
  let wrapped = target;
  while (!hasPointer(wrapped) && wrapped.childElementCount === 1) wrapped = wrapped.firstElementChild;
  const isWrapper = matches(target, "div, span") && hasPointer(wrapped) && wrapped.textContent.trim() === target.textContent.trim();
  const element = target.control ?? target.closest(PRESSED) ?? (isWrapper ? wrapped : target);
  const root = element.getRootNode();
  const attribute = (node, name) => node.getAttribute(name) ?? "";

  const closestDrawn = (node, selector) => {
    while (node && !matches(node, selector)) node = parentOf(node);
    return node;
  };
  const text = (top, extra = () => "") => {
    let all = "";
    const read = (node) => {
      if (node.nodeType === Node.TEXT_NODE) all += node.data.slice(0, 4000);
      if (node.nodeType !== Node.ELEMENT_NODE || ["style", "script"].includes(node.localName)) return;
      all += extra(node);
      for (const child of childrenOf(node)) if (all.length < 4000) read(child);
    };
    if (top) read(top);
    return all.replace(/\s+/g, " ").trim();
  };
  const labelled = (node) => attribute(node, "alt") + attribute(node, "aria-label");
  // A row may be named by nothing but what its other fields hold.
  const labelOrValue = (node) =>
    labelled(node) + (node !== element && matches(node, "input:is(:not([type]), [type=text], [type=email])") ? node.value : "");
  const isField = (node) => matches(node, "input, textarea, select") || node.isContentEditable;
  const isShown = (node) => {
    const box = node.getBoundingClientRect();
    return box.width > 0 && box.height > 0 && node.checkVisibility({ visibilityProperty: true });
  };

  // Attributes that a redesign tends to keep, as selectors. A number in one may be a position.
  const has = (node, name) => `[${name}="${CSS.escape(attribute(node, name))}"]`;
  const unique = (selector) => root.querySelectorAll(selector).length === 1;
  const stableSelectors = (node, names) =>
    names
      .filter((name) => /^[a-z_][a-z_.:-]*$/i.test(attribute(node, name)))
      .map((name) => has(node, name))
      .filter(unique);
  const TEST_IDS = ["data-testid", "data-test", "data-qa", "data-cy"];
  const INDEX = /(?<=[-[.])\d+(?=[-\].])/g;
  const name = matches(element, "input, textarea, select") ? attribute(element, "name") : "";
  const valued = ["radio", "checkbox"].includes(element.type) && attribute(element, "value");
  const sentAs = name && !name.match(INDEX) && has(element, "name") + (valued ? has(element, "value") : "");
  const leads = /^(?!#|javascript:)./i.test(attribute(element, "href"));
  const addresses = [sentAs && unique(sentAs) && sentAs, leads && has(element, "href")].filter(Boolean);
  const DRAWN = ["href", "xlink:href", "d", "src"];
  const icon = [...element.querySelectorAll("use, path, img, i")]
    .flatMap((part) => (part.localName === "i" ? ["class"] : DRAWN).map((name) => attribute(part, name)))
    .join("");

  // The path is stored, so it is made of the author's names for things, and of no text that is shown.
  const path = (node) => {
    const [handle] = stableSelectors(node, [...TEST_IDS, "id", "name"]);
    const parent = node.parentElement ?? node.parentNode.host;
    if (handle || !parent) return handle ?? "html";
    let place = 0;
    for (let each = node; each; each = each.previousElementSibling) place += each.localName === node.localName;
    return `${path(parent)} > ${CSS.escape(node.localName)}:nth-of-type(${place})`;
  };

  // Asking each of many twins for its `labels` would take quadratic time.
  const labelsOf = Map.groupBy(root.querySelectorAll("label"), (label) => label.control);
  const signature = (node) => {
    const labels = attribute(node, "aria-labelledby").split(" ").map((id) => id && root.getElementById(id));
    const names = ["role", "type", "aria-label", "placeholder", "title", "alt"];
    const content = isField(node) ? "" : text(node, labelled) || attribute(node, "class") + node.innerHTML;
    return [
      ...names.map((name) => attribute(node, name)),
      ...[...labels, ...(labelsOf.get(node) ?? [])].map((label) => text(label)),
      ["submit", "button", "reset"].includes(node.type) ? node.value : "",
      content,
    ].join("\n");
  };
  const own = signature(element);
  const tag = CSS.escape(element.localName);
  const twins = (root === document ? [...root.querySelectorAll(tag)] : findAll(document, tag)).filter(
    (each) =>
      each !== element &&
      each.childElementCount === element.childElementCount &&
      !contains(each, element) &&
      signature(each) === own,
  );
  // `side` becomes the largest ancestor that holds none of the element's twins.
  let side = element;
  const theirs = new Set();
  for (let node of twins) for (; node && !theirs.has(node); node = parentOf(node)) theirs.add(node);
  while (twins.length && parentOf(side) && !theirs.has(parentOf(side))) side = parentOf(side);
  let before = side.previousSibling;
  while (before && !(text(before) && before.localName !== element.localName)) before = before.previousSibling;
  const rowText = twins.length ? [text(side, labelOrValue), text(side) === text(element) ? text(before) : ""] : [];
  let near = element;
  while (parentOf(near) && text(near) === text(element)) near = parentOf(near);
  const dialog = closestDrawn(element, "dialog, [role=dialog], [role=alertdialog]");
  const heading = [...root.querySelectorAll("h2, h3, h4, h5, h6, legend")].findLast(
    (each) => each.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING,
  );

  const box = element.getBoundingClientRect();
  const traits = {
    id: stableSelectors(element, ["id"]),
    test: stableSelectors(element, TEST_IDS),
    address: addresses,
    kind: [name.replace(INDEX, "#"), icon.slice(0, 2000)].filter(Boolean),
  };
  const takesText = matches(element, ":read-write") && !element.closest("[aria-readonly=true]");
  return {
    key: (element[Symbol.for("pilothouse.key")] ??= `n${Math.random().toString(36).slice(2)}`),
    selector: path(element),
    is_target: element === target,
    tag: element.localName,
    text: isField(element) ? "" : text(element),
    visible: [target, element, ...(element.labels ?? [])].some(isShown),
    enabled: !matches(element, ":disabled") && !element.closest("[aria-disabled=true]"),
    editable: takesText || matches(element, "input:is([type=range], [type=color])"),
    pointer: hasPointer(element),
    private: element.type === "password",
    in_form: Boolean(dialog ?? closestDrawn(element, "form")),
    in_dialog: Boolean(dialog),
    traits,
    hint: ["id", "name", "class"].map((name) => attribute(element, name)).join(" ").replace(/[-_]/g, " "),
    twins: twins.length,
    identity: JSON.stringify([
      element.localName,
      own,
      traits,
      rowText,
      text(closestDrawn(parentOf(element), "tr, li, [role=row], [role=listitem], article")),
    ]),
    setting: JSON.stringify([text(near).slice(0, 500), text(heading), text(dialog)]),
    centre: [box.x + box.width / 2 + scrollX, box.y + box.height / 2 + scrollY].map(Math.round),
    browser: [navigator.userAgent.replace(/[\d.]+/g, ""), navigator.language, innerWidth].join(),
  };
}
