// Notes each kind of thing that happens in a document from now on, open shadow roots included.

import { isScriptless, pageActivity, pause } from "../../../browser/js/lib/activity.js";
import { matches, openRoots } from "../../../browser/js/lib/dom.js";

export function watchChanges() {
  const seen = new Set();
  const stop = new AbortController();
  const options = { capture: true, passive: true, signal: stop.signal };
  const observer = new MutationObserver(() => seen.add("content"));
  const roots = openRoots(document);
  for (const root of roots) {
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    for (const type of ["input", "change", "toggle", "submit", "invalid", "play", "pause"]) {
      root.addEventListener(type, () => seen.add("content"), options);
    }
    for (const type of ["scroll", "dragstart", "drop", "selectionchange"]) {
      root.addEventListener(type, () => seen.add(type), options);
    }
    root.addEventListener("focusin", (event) => {
      const [focus] = event.composedPath();
      seen.add(focus instanceof Element && matches(focus, ":read-write") ? "content" : "focus");
    }, options);
  }
  // A map or a canvas that takes the wheel for itself changes nothing that the DOM shows.
  addEventListener("wheel", (event) => setTimeout(() => event.defaultPrevented && seen.add("wheel")), options);
  // Where no listener is called, the document is compared with what it was.
  const readState = () => {
    const all = roots.flatMap((root) => [...root.querySelectorAll("*")]);
    const states = all.map((each) => [each.value, each.checked, each.selected, each.open, matches(each, ":popover-open")]);
    const [selection, field] = [getSelection(), document.activeElement];
    return {
      content: states.join() + document.documentElement.textContent,
      focus: all.findLast((each) => matches(each, ":focus")),
      scroll: all.map((each) => [each.scrollLeft, each.scrollTop]).join(),
      selectionchange: [selection.anchorOffset, selection.focusOffset, field?.selectionStart, field?.selectionEnd].join(),
    };
  };
  const before = isScriptless() && readState();
  const compare = () => Object.entries(readState()).forEach(([kind, now]) => now !== before[kind] && seen.add(kind));
  return {
    // Waits until one of the awaited kinds has happened, or the page has had its time to react.
    async end([awaited, timeoutMs]) {
      const began = performance.now();
      const hasTime = () => performance.now() - began < (pageActivity().timers ? 1000 : timeoutMs);
      while (!awaited.some((kind) => seen.has(kind)) && hasTime()) {
        await pause(15);
        if (before) compare();
      }
      stop.abort();
      observer.disconnect();
      return [...seen];
    },
  };
}
