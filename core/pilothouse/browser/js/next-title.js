// Resolves with the title as soon as it differs from the known one.

export default (known) =>
  new Promise((resolve) => {
    const observer = new MutationObserver(check);
    function check() {
      if (document.title === known) return;
      observer.disconnect();
      resolve(document.title);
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
