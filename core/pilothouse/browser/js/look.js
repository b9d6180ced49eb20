// What healing needs to know of a control, beyond the accessibility tree. Never a field's value.
(target) => {
  const PRESSED = "a[href], button, summary, [role=button], [role=link], [role=menuitem], [role=tab]";
  const points = (node) => getComputedStyle(node).cursor === "pointer";
  let wrapped = target;
  while (!points(wrapped) && wrapped.childElementCount === 1) wrapped = wrapped.firstElementChild;
  const isWrapper = target.matches("div, span") && points(wrapped) && wrapped.textContent.trim() === target.textContent.trim();
  const element = target.control ?? target.closest(PRESSED) ?? (isWrapper ? wrapped : target);
  const root = element.getRootNode();
  const text = (node) => (node?.textContent ?? "").slice(0, 4000).replace(/\s+/g, " ").trim();
  const attribute = (node, name) => node.getAttribute(name) ?? "";
  const isField = (node) => node.matches("input, textarea, select") || node.isContentEditable;
  const isShown = (node) => {
    const box = node.getBoundingClientRect();
    return box.width > 0 && box.height > 0 && node.checkVisibility({ visibilityProperty: true });
  };

  // Attributes that a redesign tends to keep, as selectors. A number in one may be a position.
  const has = (node, name) => `[${name}="${CSS.escape(attribute(node, name))}"]`;
  const unique = (selector) => root.querySelectorAll(selector).length === 1;
  const handles = (node, names) =>
    names
      .filter((name) => /^[a-z_][a-z_.:-]*$/i.test(attribute(node, name)))
      .map((name) => has(node, name))
      .filter(unique);
  const TEST_IDS = ["data-testid", "data-test", "data-qa", "data-cy"];
  const INDEX = /(?<=[-[.])\d+(?=[-\].])/g;
  const name = element.matches("input, textarea, select") ? attribute(element, "name") : "";
  const valued = ["radio", "checkbox"].includes(element.type) && attribute(element, "value");
  const sentAs = name && !name.match(INDEX) && has(element, "name") + (valued ? has(element, "value") : "");
  const leads = /^(?!#|javascript:)./i.test(attribute(element, "href"));
  const addresses = [sentAs && unique(sentAs) && sentAs, leads && has(element, "href")].filter(Boolean);
  const DRAWN = ["href", "xlink:href", "d", "src"];
  const icon = [...element.querySelectorAll("use, path, img, i")]
    .flatMap((part) => (part.localName === "i" ? ["class"] : DRAWN).map((name) => attribute(part, name)))
    .join("");

  // It is stored, so it names nothing that could be the page's text.
  const path = (node) => {
    const [handle] = handles(node, [...TEST_IDS, "id", "name"]);
    const parent = node.parentElement ?? node.parentNode.host;
    if (handle || !parent) return handle ?? "html";
    const alike = [...node.parentNode.children].filter((each) => each.localName === node.localName);
    return `${path(parent)} > ${CSS.escape(node.localName)}:nth-of-type(${alike.indexOf(node) + 1})`;
  };

  const signature = (node) => {
    const labels = attribute(node, "aria-labelledby").split(" ").map((id) => id && root.getElementById(id));
    const names = ["role", "type", "aria-label", "placeholder", "title", "alt"];
    const content = isField(node) ? "" : text(node) || attribute(node, "class") + node.innerHTML;
    return [
      ...names.map((name) => attribute(node, name)),
      ...[...labels, ...(node.labels ?? [])].map(text),
      ["submit", "button", "reset"].includes(node.type) ? node.value : "",
      content,
    ].join("\n");
  };
  const own = signature(element);
  const twins = [...root.querySelectorAll(CSS.escape(element.localName))].filter(
    (each) =>
      each !== element &&
      each.childElementCount === element.childElementCount &&
      !each.contains(element) &&
      signature(each) === own,
  );
  // Its side of the page: all that surrounds it and none of its twins.
  let side = element;
  const apart = (node) => node && !twins.some((twin) => node.contains(twin));
  while (twins.length && apart(side.parentElement)) side = side.parentElement;
  let before = side.previousSibling;
  while (before && !(text(before) && before.localName !== element.localName)) before = before.previousSibling;
  const record = twins.length ? [text(side), text(side) === text(element) ? text(before) : ""] : [];
  let near = element;
  while (near.parentElement && text(near) === text(element)) near = near.parentElement;
  const heading = [...root.querySelectorAll("h2, h3, h4, h5, h6, legend")].findLast(
    (each) => each.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING,
  );

  const box = element.getBoundingClientRect();
  const traits = {
    id: handles(element, ["id"]),
    test: handles(element, TEST_IDS),
    address: addresses,
    kind: [name.replace(INDEX, "#"), icon.slice(0, 2000)].filter(Boolean),
  };
  const takesText = element.matches(":read-write") && !element.closest("[aria-readonly=true]");
  return {
    key: (element[Symbol.for("pilothouse.key")] ??= `n${Math.random().toString(36).slice(2)}`),
    selector: path(element),
    is_target: element === target,
    tag: element.localName,
    text: isField(element) ? "" : text(element),
    visible: [target, element, ...(element.labels ?? [])].some(isShown),
    enabled: !element.matches(":disabled") && !element.closest("[aria-disabled=true]"),
    editable: takesText || element.matches("input:is([type=range], [type=color])"),
    pointer: points(element),
    private: element.type === "password",
    in_form: Boolean(element.closest("form, dialog, [role=dialog], [role=alertdialog]")),
    traits,
    hint: ["id", "name", "class"].map((name) => attribute(element, name)).join(" ").replace(/[-_]/g, " "),
    twins: twins.length,
    seal: JSON.stringify([
      element.localName,
      own,
      traits,
      record,
      text(element.parentElement?.closest("tr, li, [role=row], [role=listitem], article")),
    ]),
    setting: JSON.stringify([text(near).slice(0, 500), text(heading)]),
    centre: [box.x + box.width / 2 + scrollX, box.y + box.height / 2 + scrollY].map(Math.round),
    browser: [navigator.userAgent.replace(/[\d.]+/g, ""), navigator.language, innerWidth].join(),
  };
}
