// Describes where a control stands: its box, the text around it, and whether it can be seen there.

import { ROW, attribute, closest, nameOf, tidy, textBeside } from "../../../browser/js/lib/control-names.js";
import { matches, parentOf, shortText } from "../../../browser/js/lib/dom.js";
import { elementAt, isWithin } from "../../../browser/js/lib/usable.js";
import { drawnText } from "./drawn-text.js";

export const DIALOG = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]";

export const isShown = (element) => element.checkVisibility();
export const formOf = (control) => control.form ?? closest(control, "form");

// Lists the lines of text in a box, without those that its controls and their labels account for.
function linesIn(box, asDrawn) {
  const controls = [...box.querySelectorAll("button, [role=button], label, option, legend, th, textarea, nav a, a:only-child, button ~ a, input ~ a")].slice(0, 300);
  const inRow = matches(box, ROW); // where a link is the record's name
  const own = controls.filter((each) => !(inRow && matches(each, "th, a:not([role])"))).map((each) => tidy(each.control ? textBeside(each, each.control) : each.textContent, 200).toLowerCase()).filter(Boolean).sort((a, b) => b.length - a.length);
  const plain = (box.innerText ?? "").slice(0, 20000).split("\n");
  const shown = asDrawn ? drawnText(box).split("\n") : plain;
  const lines = plain.map((line, at) => [tidy(line, 200), tidy(shown[at], 200)]).filter(([line]) => line).slice(0, 200);
  const says = (line) => /[\p{L}\p{N}]/u.test(own.reduce((rest, text) => rest.replace(text, ""), line.toLowerCase()));
  return lines.filter(([line]) => says(line)).map(([, line]) => line);
}

// `asDrawn` adds the text of ::before and ::after.
export function contextOf(control, asDrawn = false) {
  const row = closest(control, ROW);
  const text = row && !row.closest("nav, menu, [role=menu]") && row.textContent.length < 2000 && linesIn(row, asDrawn).join(" ");
  if (text && text !== nameOf(control) && text.length < 300) return [text];
  // The smallest box around the control and its form that has a heading or an amount.
  let box = formOf(control) ?? control;
  const tells = () => box.querySelector("h1, h2, h3, h4, [role=heading]") || /\p{Sc}|\d[.,]\d\d\b/u.test(box.textContent.slice(0, 20000));
  while (parentOf(box) && !matches(box, `${DIALOG}, main, body`) && !tells()) box = parentOf(box);
  const headings = [...box.querySelectorAll("h1, h2, h3, h4, [role=heading]")].filter(isShown);
  const above = headings.filter((each) => each.compareDocumentPosition(control) & 4);
  const nearest = above.find((each) => each.localName === "h1") ?? above.at(-1);
  const heading = asDrawn && nearest ? tidy(drawnText(nearest), 200) : shortText(nearest, 200);
  return [...new Set([heading, ...linesIn(box, asDrawn)])].filter(Boolean).slice(0, 200);
}

export function placementOf(control) {
  const drawn = [control, ...(control.labels ?? [])].find(isShown) ?? control;
  const { x, y, width, height } = drawn.getBoundingClientRect();
  const hit = drawn.checkVisibility({ visibilityProperty: true }) && elementAt(x + width / 2, y + height / 2, drawn);
  return {
    name: nameOf(control),
    place: `${attribute(control, "id")} ${attribute(control, "name")} ${closest(control, ROW)?.rowIndex}`,
    box: window === top ? [x - visualViewport.offsetLeft, y - visualViewport.offsetTop, width, height] : null,
    context: contextOf(control),
    // A control that is busy may let the pointer through, to what it lies on.
    is_on_top: !!hit && (isWithin(hit, drawn) || isWithin(drawn, hit)),
  };
}
