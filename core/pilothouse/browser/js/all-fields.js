// Every field and editor of a document, open shadow roots included. A locator would cost four round trips.
() => {
  const roots = [document];
  for (const root of roots) {
    for (const { shadowRoot } of root.querySelectorAll("*")) {
      if (shadowRoot instanceof ShadowRoot) roots.push(shadowRoot); // in a form, it may name a field
    }
  }
  return roots.flatMap((root) => [...root.querySelectorAll("input, textarea, [contenteditable]")]);
}
