// The runs of text nodes that hold one character each, as when a page draws a code box by box.
// Links and buttons are left out, or a pager's "1 2 3 4" would pass for a PIN.
() => {
  const NOT_TEXT = "a, button, option, [role=button], [role=link], [contenteditable], textarea, script, style";
  const runs = [[]];
  const search = (root) => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
      if (node.shadowRoot) search(node.shadowRoot);
      const text = node.nodeType === Node.TEXT_NODE && node.data.trim();
      if (!text) continue;
      if (text.length === 1 && !node.parentElement?.closest(NOT_TEXT)) runs.at(-1).push(node);
      else if (runs.at(-1).length) runs.push([]);
    }
  };
  search(document);
  return runs.filter((run) => run.length >= 3);
}
