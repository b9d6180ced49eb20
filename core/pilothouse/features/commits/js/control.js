// Describes the control that gets an action's input, in the shape of `ControlFacts`: what it is
// called, what stands around it, and what its form would send.

import { asksForSecret } from "../../../browser/js/lib/asks-for-secret.js";
import { BUTTONS, FIELDS, ROW, attribute, closest, controlOf, elementsOf, labelOf, roleOf, submits, takesText } from "../../../browser/js/lib/control-names.js";
import { findAll, matches, parentOf, shortText } from "../../../browser/js/lib/dom.js";
import { isPrivate } from "../../../browser/js/lib/private.js";
import { DIALOG, contextOf, formOf, isShown, placementOf } from "./placement.js";

const MAX_FIELDS = 300;

function describeField(field) {
  const ticks = matches(field, "[type=checkbox], [type=radio]");
  const hidden = field.type === "hidden";
  let [value, shown] = [field.value ?? field.innerText, null];
  if (field.localName === "select") shown = [...field.selectedOptions].map(({ label }) => label).join(", ");
  if (field.type === "file") value = [...field.files].map(({ name }) => name).join(", ");
  if (ticks) shown = field.type === "radio" ? labelOf(field) || value : "ticked";
  const group = field.type === "radio" && shortText(field.closest("fieldset")?.querySelector("legend"), 100);
  const row = ticks && shortText(field.closest("tr, [role=row]"), 100);
  return {
    name: typeof field.name === "string" ? field.name : "",
    label: hidden ? "" : group || row || (field.type === "radio" ? "" : labelOf(field)),
    value: `${value}`.slice(0, 10000),
    shown,
    was: field.localName === "select" ? [...field.options].filter((o) => o.defaultSelected).map(({ label }) => label).join(", ") : ticks ? "" : `${field.defaultValue ?? ""}`.slice(0, 10000),
    kind: hidden ? "hidden" : field.type === "password" ? "password" : takesText(field) ? "text" : "choice",
    is_private: !hidden && takesText(field) && (isPrivate(field) || asksForSecret(field)),
    is_new_password: /new-password/.test(attribute(field, "autocomplete")),
    is_current_password: /current-password/.test(attribute(field, "autocomplete")),
    is_search: isSearchField(field),
    is_visible: takesText(field) && field.checkVisibility({ visibilityProperty: true, opacityProperty: true }),
    is_changed: field.localName === "select" ? [...field.options].some((o) => o.defaultSelected !== o.selected && o.index) : ticks ? !field.defaultChecked : value !== field.defaultValue,
  };
}

const isSearchField = (field) =>
  matches(field, "[type=search], [role=searchbox], [name=q], [name=s], [name=query], [name=search]") || !!closest(field, "search, [role=search]");

// With no form, these are the fields nearest to the control.
function fieldsAround(control, form) {
  let fields = form ? elementsOf(form) : [];
  for (let box = control, up = 0; !form && box && up < 6 && !fields.length; box = parentOf(box), up++) {
    fields = (matches(box, FIELDS) ? [box] : findAll(box, FIELDS)).filter(isShown);
    if (matches(box, `${DIALOG}, ${ROW}, nav, header`)) break;
  }
  const isSent = (field) => field.checked || !matches(field, "[type=checkbox], [type=radio]");
  return fields.filter((field) => matches(field, FIELDS) && !matches(field, `${BUTTONS}, :disabled`) && isSent(field)).slice(0, MAX_FIELDS);
}

function isInConsentBanner(control) {
  for (let box = control; box && !matches(box, "body"); box = parentOf(box)) {
    if (/consent|cookie|gdpr|onetrust|\bcmp/i.test(`${attribute(box, "id")} ${attribute(box, "class")} ${box.ariaLabel}`)) return true;
    if (box.textContent.length < 3000 && /cookie|クッキー|쿠키/i.test(box.textContent)) return true;
  }
  return document.body.textContent.length < 3000 && /cookie/i.test(document.body.innerText);
}

// Whether a script is known to step in, with a question or a dialog, before anything is sent.
function asksFirst(elements) {
  const hint = ({ name, value }) =>
    /confirm|^aria-haspopup$/.test(name) || (/^(on|data-|@|x-on)/.test(name) && /confirm|prompt\(|modal|dialog/i.test(value));
  return elements.some((each) => each && [...Reflect.get(Element.prototype, "attributes", each)].some(hint));
}

export default (target, { key, presses }) => {
  let control = controlOf(target);
  const form = formOf(control);
  const editable = takesText(control);
  const suggests = matches(control, "[role=combobox], [aria-autocomplete], [list]");
  const entersForm = key === "Enter" && control.localName === "input" && !matches(control, BUTTONS) && !suggests;
  const isSearch = isSearchField(control);
  const button = entersForm && form && elementsOf(form).find(submits);
  const activates = key ? key === "Enter" || (key === "Space" && matches(control, BUTTONS)) : presses;
  control = button || control;

  const either = (name) => attribute(control, `form${name}`) ?? attribute(form, name);
  const isValid = either("novalidate") !== null || !(form && matches(form, ":invalid"));
  const link = matches(control, "a[href]") && /^https?:/.test(control.href) && !attribute(control, "href").startsWith("#");
  let sends = null;
  if (activates && !matches(control, ":disabled") && !asksFirst([control, form])) {
    const method = either("method")?.toUpperCase();
    const url = Object.assign(document.createElement("a"), { href: either("action") || location.href }).href;
    // A link that is given the role of a button has a script that takes its click.
    if (link && attribute(control, "role") !== "button") sends = [attribute(control, "data-method") ?? attribute(control, "data-turbo-method") ?? "GET", control.href];
    else if (!link && form && (entersForm || submits(control)) && isValid && method !== "DIALOG" && /^https?:/.test(url)) {
      sends = [method === "POST" ? "POST" : "GET", url];
    }
  }
  const fields = link ? [] : fieldsAround(control, form).map(describeField);
  if (sends && !link && control.name && submits(control)) fields.push({ name: control.name, value: control.value, kind: "hidden" });
  return {
    role: roleOf(control),
    ...placementOf(control),
    drawn_context: contextOf(control, true),
    page_url: /^about:/.test(location.href) ? document.baseURI : location.href,
    fields,
    unticked: (form ? elementsOf(form) : []).filter((each) => each.type === "checkbox" && each.defaultChecked && !each.checked).slice(0, MAX_FIELDS).map((each) => describeField(each).label),
    method: sends?.[0].toUpperCase() ?? "",
    url: sends?.[1] ?? "",
    options: Object.fromEntries([...(control.localName === "select" ? control.options : [])].slice(0, 1000).map(({ value, label }) => [value, label])),
    submits_as: submits(control) && control.name ? `${control.name} ${control.value}` : "",
    has_rival: !!form && elementsOf(form).some((each) => each !== control && submits(each)),
    is_link: !!link,
    is_editable: editable,
    is_search: isSearch || (editable && suggests),
    is_paging: !!closest(control, "th, [role=columnheader], [aria-sort], [role=tab], [rel=next], [rel=prev], [class*=pagina i], [class*=pager i], [aria-label*=pagina i]"),
    unfolds: matches(control, "[aria-expanded], summary"),
    is_code: !!(closest(control, "code, pre") || control.querySelector("code")),
    in_consent_banner: isInConsentBanner(control),
    page_has_tokens: !!(link && document.querySelector("[name*=csrf i], [name=authenticity_token], [name=_token]")),
  };
};
