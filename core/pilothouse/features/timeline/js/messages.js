// Lists the short messages that a page has shown since the last action, such as "The customer was saved."

import { contains, findAll, shortText } from "../../../browser/js/lib/dom.js";

const CLASSES = ["success", "error", "warning", "flash", "toast", "notice", "snackbar"];
const MESSAGES = `[role=alert], [role=status], output, .alert, .message, ${CLASSES.map((word) => `[class*=${word} i]`)}`;
const NOT_MESSAGES = "a, button, input, select, textarea, form, svg, svg *, [contenteditable] *";

const MOST_ELEMENTS = 10000; // a search of more would delay the action

function shownMessages() {
  const isSeen = (element) => {
    const { width, height } = element.getBoundingClientRect();
    return width > 2 && height > 2 && element.checkVisibility({ visibilityProperty: true });
  };
  const found = findAll(document, `:is(${MESSAGES}):not(${NOT_MESSAGES}, :has(input, select, textarea))`)
    .slice(0, 100)
    .filter((each) => each.textContent.length < 2000 && isSeen(each) && /\p{L}{2}/u.test(each.innerText));
  const outermost = found.filter((each) => !found.some((other) => other !== each && contains(other, each)));
  return new Map(outermost.map((each) => [each, shortText(each, 2000)]));
}

export function noteMessages() {
  globalThis.earlierMessages = document.getElementsByTagName("*").length < MOST_ELEMENTS ? shownMessages() : null;
}

export default () => {
  const { earlierMessages: earlier = new Map() } = globalThis;
  const shown = (globalThis.earlierMessages = shownMessages());
  const fresh = earlier ? [...shown].filter(([element, text]) => earlier.get(element) !== text) : [];
  return [...new Set(fresh.map(([, text]) => text))].slice(0, 3);
};
