// Finds the best that a page has to say of a control with no name, such as a button with an icon.

import { attribute, attributesOf, childrenOf, factsOf, parentOf, referencedBy, tidy, token } from "./element-style.js";

const LONGEST = 60;
const MOST_PARTS = 12;
const TOOLTIP = /^(title|aria-description|(data-|ng-?|mat|p|uib-)?([\w-]*-)?(tool-?tip(-?(content|text|title))?|title|tip|tippy-content|balloon|hint|placeholder))$/;
const ICON_ATTRIBUTE = /^(data-)?(icon|icon-?name|svgicon|fonticon|feather|lucide)$/;
const TEST_ID = /^data-(test-?id|test|cy|qa|action|command)$/;
// Icon sets name a class by a prefix of their own and the icon's name, or have "icon" in it.
const ICON_CLASS = /icon|^(fa|bi|mdi|ri|ti|pi|ph|bx|la|lucide|feather|i)-/i;
const SAYS_NOTHING = /^(.*icons?|svg|btn|button|only|wrapper|container|root|inner|solid|regular|light|brands|outlined?|filled|rounded|fw|xs|sm|md|lg|xl|\dx|small|medium|large|(font)?size.*|colou?r.*|left|right|mui.*|ant|ui|fa|jp|mat|el|material|no|w|[\d\W]*)$/i;
const GENERATED = /\d{3}|^[:«_]|[-_:]r\w{1,3}[_:»]|[a-f\d]{8}|^[a-z]+[-_]?\d+$/i;

// An icon font's glyph, or a sign such as ×, is no name that a reader could go by.
export const saysSomething = (text) => /[\p{L}\p{N}]/u.test(text);

// What lies in an editor is its text, and says nothing of the editor.
export function hintFor(control, isEditor) {
  const parts = isEditor ? [control] : partsOf(control);
  const wrapper = parentOf(control);
  const wrapped = wrapper && childrenOf(wrapper).filter((each) => each instanceof Element).length === 1 ? [wrapper] : [];
  const sources = [
    () => valuesOf([...parts, ...wrapped], TOOLTIP),
    () => referencedBy(control, "aria-describedby").filter((each) => token(each, "role") === "tooltip").map((each) => each.textContent),
    () => parts.map(pictureText),
    () => valuesOf(parts, ICON_ATTRIBUTE),
    () => parts.map(symbolId),
    () => parts.toReversed().flatMap(iconClasses),
    () => [attribute(control, "id")].filter((id) => !GENERATED.test(id)),
    () => valuesOf(parts, TEST_ID),
    () => [attribute(control, "name"), ...parts.map(fileName)],
    () => classesOf(control).filter((name) => !GENERATED.test(name) && wordsIn(name).length && !name.includes(":")).slice(-1),
  ];
  for (const source of sources) {
    const found = source().find((text) => text && saysSomething(text));
    if (found) return [...tidy(found)].slice(0, LONGEST).join("");
  }
  return undefined;
}

function partsOf(control) {
  const parts = [control];
  for (const part of parts) {
    if (parts.length < MOST_PARTS) parts.push(...childrenOf(part).filter((each) => each instanceof Element));
  }
  return parts.slice(0, MOST_PARTS);
}

const valuesOf = (elements, wanted) => elements.flatMap((each) => attributesOf(each).filter((name) => wanted.test(name)).map((name) => attribute(each, name)));
const classesOf = (element) => attribute(element, "class")?.split(/\s+/) ?? [];
const wordsIn = (name) => name.split(/[-_]+/).filter((word) => !SAYS_NOTHING.test(word));
const iconClasses = (element) => classesOf(element).filter((name) => ICON_CLASS.test(name) && (wordsIn(name.replace(/^\w{1,7}-/, "")).length || /^[a-z]{3,}[-_]icon$/.test(name) && wordsIn(name).length));
const symbolId = (element) => factsOf(element).tag === "use" && (attribute(element, "href") ?? attribute(element, "xlink:href"))?.split("#")[1];
const fileName = (element) => factsOf(element).tag === "img" && /^(?!data:|blob:).*?([^/?#]+)\.\w+([?#]|$)/.exec(attribute(element, "src"))?.[1];

// Returns what an icon says of itself, though it is hidden from the accessibility tree.
function pictureText(element) {
  const { tag } = factsOf(element);
  if (tag === "title" || tag === "desc") return element.textContent;
  const ligature = /icon|symbol/i.test(`${tag} ${attribute(element, "class")}`) && /^[a-z_]+$/.exec(element.textContent.trim())?.[0];
  return attribute(element, "aria-label") || attribute(element, "alt") || (tag.includes("icon") && attribute(element, "name")) || ligature;
}
