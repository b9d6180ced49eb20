// A selector engine that matches nothing. It is a way into Playwright's own world in a page, which
// the page cannot see. There, a snapshot asks each control for its labels, and Chromium answers by
// walking the whole document each time. This indexes the labels once for each run of script.
({
  queryAll() {
    const roots = new Map();
    const indexOf = (root) => {
      if (!roots.size) queueMicrotask(() => roots.clear());
      if (!roots.has(root)) {
        const index = roots.set(root, new Map()).get(root);
        for (const label of root.querySelectorAll("label")) {
          index.set(label.control, [...(index.get(label.control) ?? []), label]);
        }
      }
      return roots.get(root);
    };
    for (const kind of [HTMLButtonElement, HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement]) {
      Object.defineProperty(kind.prototype, "labels", {
        get() {
          return indexOf(this.getRootNode()).get(this) ?? [];
        },
      });
    }
    return [];
  },
})
