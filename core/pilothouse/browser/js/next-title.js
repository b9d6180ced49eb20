// Resolves with the title as soon as it differs from the known one.

import { readTitle } from "./title.js";

export default (known) =>
  new Promise((resolve) => {
    const observer = new MutationObserver(check);
    function check() {
      if (readTitle() === known) return;
      observer.disconnect();
      resolve(readTitle());
    }
    function watch() {
      observer.observe(document.head ?? document, {
        childList: true,
        subtree: true,
        characterData: true,
      });
      check();
    }
    watch();
    addEventListener("DOMContentLoaded", watch);
  });
