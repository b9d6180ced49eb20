// Makes closed shadow roots, which only Chromium can hand out, known to our scripts.

import { CLOSED_ROOT, openRoots, shadowOf } from "./lib/dom.js";
import { ask } from "./lib/element-bridge.js";

export const CLOSED_ROOT_QUESTION = "closed-root";
const BUILT_IN_HOSTS = /^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;

// From now on `shadowOf` gives this root, in the isolated world and in the page's.
export function adopt(root) {
  root.host[CLOSED_ROOT] = root;
  ask(CLOSED_ROOT_QUESTION, { element: root });
}

export const countKnown = () => openRoots(document).filter((root) => root.mode === "closed").length;

// Lists the elements that may have a closed root that is not known yet. The `likely` ones are custom
// elements and those with no child elements, and the others are all the rest.
export function possibleHosts(likely) {
  const elements = openRoots(document).flatMap((root) => [...root.querySelectorAll("*")]);
  return elements.filter((element) => {
    if (element instanceof HTMLFormElement || shadowOf(element)) return false;
    if (element.localName.includes("-")) return likely;
    return BUILT_IN_HOSTS.test(element.localName) && likely === !element.firstElementChild;
  });
}
