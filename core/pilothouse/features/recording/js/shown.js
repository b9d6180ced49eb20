// Collects all that this document could have shown between one look and the next, however briefly.
(lineOf, spelledRuns) => {
  const lines = new Set();
  const texts = new Set();
  const values = new Map();
  const fields = new Set();
  const runs = new Set();
  let runsChanged = false;
  const changes = { subtree: true, childList: true, characterData: true };
  const observer = new MutationObserver((records) => {
    for (const record of records) {
      if (record.type === "characterData") note(record.target);
      record.addedNodes.forEach(search);
    }
  });
  const note = (node) => {
    if (node.nodeType === Node.TEXT_NODE) {
      const unseen = ["script", "style", "textarea"].includes(node.parentNode?.localName);
      if (!unseen && node.data.trim()) texts.add(node.data);
      runsChanged ||= node.data.trim().length === 1;
      if (!unseen && lineOf(node) !== node.parentElement) lines.add(lineOf(node));
    } else if (node.matches?.("input, textarea, [contenteditable]")) {
      fields.add(node);
    }
    if (node.shadowRoot) {
      observer.observe(node.shadowRoot, changes);
      search(node.shadowRoot);
    }
  };
  const search = (root) => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node = root; node; node = walker.nextNode()) note(node);
  };
  // A field's value changes without a mutation, so fields are read before each paint.
  const readFields = () => {
    for (const field of fields) {
      if (!field.isConnected) fields.delete(field);
      const marked = Boolean(field[Symbol.for("pilothouse.private")]);
      const value = field.value ?? (marked ? field.textContent : "");
      if (!value || field.type === "password" || !field.checkVisibility()) continue;
      const entry = { value, names: [field.name, field.id], marked };
      values.set(JSON.stringify(entry), entry);
    }
  };
  const readRuns = () => {
    for (const run of runsChanged ? spelledRuns() : []) runs.add(run.map((node) => node.data).join(""));
    runsChanged = false;
  };
  let request;
  const beforePaint = () => {
    readFields();
    readRuns();
    request = requestAnimationFrame(beforePaint);
  };
  observer.observe(document, changes);
  search(document);
  beforePaint();
  return {
    look() {
      search(document);
      readFields();
      readRuns();
      for (const line of lines) texts.add(line.textContent.slice(0, 10000));
      lines.clear();
      const shown = JSON.stringify([[...texts], [...values.values()], [...runs]]);
      for (const each of [texts, values, runs]) each.clear();
      return shown;
    },
    stop() {
      observer.disconnect();
      cancelAnimationFrame(request);
    },
  };
}
