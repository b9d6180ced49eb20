// Lists what a picture or a PDF of this document could show, and hides the chosen parts for a while.
(lineOf) => {
  const texts = [];
  const fields = [];
  const search = (root) => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
      if (node.nodeType === Node.TEXT_NODE) {
        const unseen = ["script", "style", "textarea"].includes(node.parentNode.localName);
        if (!unseen && (node.data.trim() || node.data.length === 1)) texts.push(node);
      } else if (node.matches("input, textarea")) {
        if (node.value) fields.push(node);
      } else if (node[Symbol.for("pilothouse.private")]) {
        fields.push(node); // an editor
      } else if (node.matches("a[href]")) {
        texts.push(node.getAttributeNode("href"));
      }
      if (node.shadowRoot) search(node.shadowRoot);
    }
  };
  search(document);
  // A value may be spread over several nodes, and is then hidden with its whole line.
  const lines = new Map();
  texts.forEach((node, index) => {
    const line = node.nodeType === Node.TEXT_NODE && lineOf(node);
    if (line) (lines.get(line) ?? lines.set(line, []).get(line)).push(index);
  });
  const spread = [...lines].filter(([, pieces]) => pieces.length > 1);

  const undo = [];
  return {
    texts: texts.map((node) => node.nodeValue),
    fields: fields.map((field) => ({
      value: field.value ?? "",
      names: [field.name, field.id],
      marked: Boolean(field[Symbol.for("pilothouse.private")]),
    })),
    lines: spread.map(([, pieces]) => pieces),
    hide([replacements, privateFields, privateLines]) {
      for (const [index, masked] of replacements) {
        const node = texts[index];
        const original = node.nodeValue;
        node.nodeValue = masked;
        undo.push(() => node.nodeValue === masked && (node.nodeValue = original));
      }
      const dotted = [...privateFields.map((index) => fields[index]), ...privateLines.map((index) => spread[index][0])];
      for (const { style } of new Set(dotted)) {
        const property = "-webkit-text-security";
        const original = [style.getPropertyValue(property), style.getPropertyPriority(property)];
        style.setProperty(property, "disc", "important");
        undo.push(() => style.setProperty(property, ...original));
      }
    },
    restore: () => undo.forEach((step) => step()),
  };
}
