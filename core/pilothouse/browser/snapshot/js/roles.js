// Computes roles and states, after WAI-ARIA 1.2 and HTML-AAM, as Chromium does. An image's role is
// spelled "img", as `find role` has it.

import {
  attribute, attributesOf, factsOf, matches, nearest, parentOf, referencedBy, tagOf, wordSet,
} from "./element-style.js";
import { aria } from "./internals.js";

const token = (element, name) => aria(element, name)?.trim().toLowerCase();

const byRole = (table) => new Map(Object.entries(table).flatMap(([role, tags]) => tags.split(" ").map((tag) => [tag, role])));
const TAG_ROLES = byRole({
  article: "article", blockquote: "blockquote", button: "button", caption: "caption", code: "code",
  complementary: "aside", definition: "dd", deletion: "del s", dialog: "dialog", emphasis: "em",
  figure: "figure", group: "address details fieldset hgroup optgroup", heading: "h1 h2 h3 h4 h5 h6", img: "svg",
  insertion: "ins", list: "ul ol menu", listbox: "datalist", listitem: "li", main: "main",
  mark: "mark", math: "math", meter: "meter", navigation: "nav", option: "option", paragraph: "p",
  progressbar: "progress", row: "tr", rowgroup: "thead tbody tfoot", search: "search",
  separator: "hr", status: "output", strong: "strong", subscript: "sub", superscript: "sup",
  table: "table", term: "dt dfn", textbox: "textarea", time: "time",
});
const INPUT_ROLES = byRole({
  button: "button submit reset image file", checkbox: "checkbox", radio: "radio",
  searchbox: "search", slider: "range", spinbutton: "number",
});
const ROLES = new Set([...TAG_ROLES.values(), ...INPUT_ROLES.values(), ...wordSet(
  "alert alertdialog application banner cell columnheader combobox contentinfo document " +
  "feed form generic grid gridcell link log marquee menu menubar menuitem menuitemcheckbox " +
  "menuitemradio none note presentation radiogroup region rowheader scrollbar switch tab tablist " +
  "tabpanel timer toolbar tooltip tree treegrid treeitem",
)]);
const SYNONYMS = new Map([["image", "img"], ["directory", "list"]]);
const GLOBAL = /^aria-(atomic|busy|controls|current|describedby|details|dropeffect|flowto|grabbed|hidden|keyshortcuts|label|labelledby|live|owns|relevant|roledescription)$/;
const FOCUSABLE = ":is(a[href], area[href], button, details, input, select, textarea, [tabindex]):not(:disabled)";
const SECTIONS = wordSet("article complementary main navigation region");
// The parts of a list or a table mean nothing once the whole is only there for layout.
const PART_OF = new Map(Object.entries({
  li: /^[ou]l$/, dt: /^d(l|iv)$/, dd: /^d(l|iv)$/, div: /^dl$/, td: /^tr$/, th: /^tr$/,
  tr: /^t(able|head|body|foot)$/, thead: /^table$/, tbody: /^table$/, tfoot: /^table$/,
}));

// Returns "" if the element has no role, and "none" if the author took it away.
export function roleOf(element) {
  const facts = factsOf(element);
  if (facts.role !== undefined) return facts.role;
  const stated = statedRole(element);
  const native = stated ? "" : nativeRole(element, facts.tag);
  return (facts.role = stated || (native && isLayout(element) ? "none" : native));
}

function statedRole(element) {
  const listed = token(element, "role")?.split(/\s+/).map((each) => SYNONYMS.get(each) ?? each);
  const role = listed?.find((each) => ROLES.has(each) && (!/^(form|region)$/.test(each) || isLabelled(element))) ?? "";
  if (role !== "none" && role !== "presentation") return role;
  return mustKeepRole(element) ? "" : "none";
}

function isLabelled(element) {
  return Boolean(token(element, "aria-label") || token(element, "title") || referencedBy(element, "aria-labelledby").length || element.ariaLabelledByElements?.length);
}

const mustKeepRole = (element) => matches(element, FOCUSABLE) || attributesOf(element).some((name) => GLOBAL.test(name));

function isLayout(element) {
  const wholes = PART_OF.get(factsOf(element).tag);
  const whole = wholes && parentOf(element);
  return Boolean(whole && wholes.test(factsOf(whole).tag) && (statedRole(whole) === "none" || isLayout(whole)));
}

function nativeRole(element, tag) {
  const has = (name) => attribute(element, name) !== null;
  switch (tag) {
    case "a":
    case "area":
      return has("href") ? "link" : "";
    case "form":
    case "section":
      return isLabelled(element) ? { form: "form", section: "region" }[tag] : "";
    case "aside":
      return isLabelled(element) || !nearest(parentOf(element), (outer) => matches(outer, "article, aside, nav, section")) ? "complementary" : "";
    case "header":
    case "footer":
      return nearest(element, isSection) ? "" : { header: "banner", footer: "contentinfo" }[tag];
    case "img":
      return attribute(element, "alt") !== "" || attribute(element, "title") || mustKeepRole(element) ? "img" : "none";
    case "input":
      if (element.list && /^(text|search|email|tel|url)$/.test(element.type)) return "combobox";
      return INPUT_ROLES.get(element.type) ?? "textbox";
    case "select":
      return element.multiple || element.size > 1 ? "listbox" : "combobox";
    case "td":
      return /grid$/.test(statedRole(element.closest("table") ?? element)) ? "gridcell" : "cell";
    case "th":
      return headerRole(element);
    default:
      return TAG_ROLES.get(tag) ?? "";
  }
}

function isSection(element) {
  const { tag } = factsOf(element);
  return SECTIONS.has(attribute(element, "role") ?? (tag === "section" ? "region" : TAG_ROLES.get(tag)));
}

function headerRole(cell) {
  const scope = /^(col|row)/.exec(token(cell, "scope") ?? "")?.[1];
  const beside = [cell.previousElementSibling, cell.nextElementSibling].filter(Boolean);
  if (!scope && !beside.length && cell.closest("table")?.rows.length < 2) return "";
  const holdsData = (other) => tagOf(other) === "td" && (other.firstElementChild || other.textContent.trim());
  return (scope ? scope === "row" : beside.some(holdsData)) ? "rowheader" : "columnheader";
}

// Each state, in the order of a snapshot's line: the roles that have it, and its value.
export const HEADERS = "columnheader rowheader gridcell";
const ENTRIES = `checkbox combobox listbox radiogroup searchbox spinbutton switch textbox tree ${HEADERS}`;
export const MENU_ITEMS = "menuitem menuitemcheckbox menuitemradio";
const isSet = (element, state) => token(element, `aria-${state}`) === "true";
const ternary = (element, state) => (token(element, `aria-${state}`) === "mixed" ? "mixed" : isSet(element, state));
const STATES = Object.entries({
  level: ["heading listitem row treeitem", (element, tag) => {
    const level = Number(/^h[1-6]$/.test(tag) ? tag[1] : aria(element, "aria-level"));
    return Number.isInteger(level) && level > 0 && level;
  }],
  checked: ["checkbox radio switch option treeitem menuitemcheckbox menuitemradio", (element, tag) => {
    if (tag !== "input" || !/^(checkbox|radio)$/.test(element.type)) return ternary(element, "checked");
    return element.indeterminate ? "mixed" : element.checked;
  }],
  pressed: ["button", (element) => ternary(element, "pressed")],
  expanded: [
    `application button checkbox combobox link listbox row switch tab treeitem ${HEADERS} ${MENU_ITEMS}`,
    (element, tag) => (tag === "details" ? element.open : isSet(element, "expanded")),
  ],
  selected: [`option row tab treeitem ${HEADERS}`, (element, tag) => (tag === "option" ? element.selected : isSet(element, "selected"))],
  disabled: [
    `application button grid group link menu menubar option radio row scrollbar separator slider tab tablist toolbar treegrid treeitem ${ENTRIES} ${MENU_ITEMS}`,
    (element, tag) => (tag !== "fieldset" && matches(element, ":disabled")) || isAriaDisabled(element),
  ],
  required: [ENTRIES, (element) => (factsOf(element).select ?? element).required === true || isSet(element, "required")],
  invalid: [`application slider ${ENTRIES}`, (element) => {
    const how = token(element, "aria-invalid") || "false";
    return how === "grammar" || how === "spelling" ? how : how !== "false";
  }],
}).map(([name, [roles, read]]) => ({ name, roles: wordSet(roles), read }));

const statesByRole = new Map([...ROLES].map((role) => [role, STATES.filter(({ roles }) => roles.has(role))]));

function isAriaDisabled(element) {
  const facts = factsOf(element);
  if (facts.ariaDisabled !== undefined) return facts.ariaDisabled;
  const [own, parent] = [token(element, "aria-disabled"), parentOf(element)];
  return (facts.ariaDisabled = own === "true" || (own !== "false" && Boolean(parent) && isAriaDisabled(parent)));
}

export function statesOf(element, role) {
  if (factsOf(element).tag === "summary" && parentOf(element) instanceof HTMLDetailsElement) return { expanded: parentOf(element).open };
  let states;
  for (const { name, read } of statesByRole.get(role) ?? []) {
    const value = read(element, factsOf(element).tag);
    if (value) (states ??= {})[name] = value;
  }
  return states;
}
