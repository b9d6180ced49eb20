// Names the icons and pictures of a page, since a few cells cannot show what they depict.

import { attribute, contains, matches } from "../../js/lib/dom.js";
import { selfAndAncestors, styleOf } from "./elements.js";
import { inViewport, isDrawn, isMiddleVisible, PICTURES, textStyleOf } from "./visibility.js";

const CLICKABLE = "a[href], button, summary, [role=button], [role=link], [role=tab], [role^=menuitem]";
const MAY_BE_NAMED = `${CLICKABLE}, img, svg, canvas, video, input[type=image], [role=img], [title], [aria-label]`;
const LARGEST_ICON = { width: 48, height: 48 };
const LARGEST_BUTTON = { width: 120, height: 72 };
const LARGEST_BADGE = { width: 120, height: 24 };
const CAPTION_HEIGHT = 4;
// A longer name is left out and not cut, since a part of a private value would not be recognised.
const LONGEST_NAME = 300;
// The characters of icon fonts. A terminal's font has other glyphs there, or none.
export const PRIVATE_USE = /\p{Co}/gu;

const isClickable = (element) => matches(element, CLICKABLE);
export const mayBeNamed = (element) => matches(element, MAY_BE_NAMED);

// A button's name says more than the title of a drawing in it. An image's `alt` may tell a state.
export const outranksItsIcon = (element) => isClickable(element) && !element.querySelector("img[alt]:not([alt=''])");

const tidy = (text) => (text ?? "").replace(PRIVATE_USE, "").replace(/\s+/g, " ").trim();

function nameOf(element, isIcon) {
  const labels = (attribute(element, "aria-labelledby") ?? "").split(" ").map((id) => element.getRootNode().getElementById(id));
  const names = [
    attribute(element, "aria-label"),
    labels.map((label) => label?.textContent ?? "").join(" "),
    attribute(element, "alt"),
    element.localName === "svg" ? element.querySelector(":scope > title")?.textContent : "",
    attribute(element, "title"),
    // Text for screen readers only.
    isIcon && isClickable(element) ? element.innerText : "",
  ];
  return names.map(tidy).find((name) => name && name.length <= LONGEST_NAME);
}

function drawsSomething(element) {
  if (!isDrawn(element)) return false;
  if (PICTURES.has(element.localName) || element.type === "image" || element.shadowRoot) return true;
  const { backgroundImage, maskImage } = styleOf(element);
  if (backgroundImage !== "none" || maskImage !== "none" || element.textContent.search(PRIVATE_USE) >= 0) return true;
  if (["::before", "::after"].some((part) => getComputedStyle(element, part).content !== "none")) return true;
  return [...element.children].some(drawsSomething);
}

function holdsLargePicture(element) {
  const boxes = [...element.querySelectorAll("img, svg, canvas, video")].map((each) => each.getBoundingClientRect());
  return boxes.some(({ width, height }) => width > LARGEST_ICON.width && height > LARGEST_BADGE.height);
}

// Whether the control around an element says the same in words.
function isRepeated(element, name) {
  const control = [...selfAndAncestors(element)].find(isClickable);
  return control && !contains(element, control) && control.innerText?.toLowerCase().includes(name.toLowerCase());
}

// Returns the name of an element that shows no text, as a run and the kind of its block, or null.
export function namedRun(element) {
  const box = element.getBoundingClientRect();
  const { x, y, width, height } = box;
  if (width < 6 || height < 6 || !inViewport(box) || element.ownerSVGElement) return null;
  const isWithin = (largest) => width <= largest.width && height <= largest.height;
  const isPicture = PICTURES.has(element.localName) || element.role === "img" || element.type === "image";
  // A button around a picture that is no icon, such as a CAPTCHA that a click renews, stays a picture.
  const takesClicks = isClickable(element) || styleOf(element).cursor === "pointer";
  const isButton = takesClicks && !isPicture && isWithin(LARGEST_BUTTON) && !holdsLargePicture(element);
  const isIcon = isWithin(LARGEST_ICON) || isButton || (isPicture && isWithin(LARGEST_BADGE));
  const name = (isIcon || isPicture) && nameOf(element, isIcon);
  if (!name || !drawsSomething(element) || isRepeated(element, name)) return null;
  const { colour, dim } = textStyleOf(element);
  const run = { text: name, x, y, width, height, colour, dim };
  if (isIcon) return isMiddleVisible(element, box) ? { kind: "icon", run } : null;
  const edge = { left: box.left, right: box.right, top: box.bottom - CAPTION_HEIGHT, bottom: box.bottom };
  const isShown = inViewport(edge) && isMiddleVisible(element, edge);
  return isShown ? { kind: "picture", run: { ...run, y: edge.top, height: CAPTION_HEIGHT } } : null;
}
