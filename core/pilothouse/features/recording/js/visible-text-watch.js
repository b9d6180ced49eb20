// Collects all that this document could have shown between one `collect` and the next, however
// briefly.

import { matches } from "../../../browser/js/lib/dom.js";
import { isMarked } from "../../../browser/js/lib/private.js";
import { lineOf, picturedField, spelledRuns, walkContent } from "../../../browser/js/lib/screen-content.js";

export default () => {
  const lines = new Set();
  const texts = new Set();
  const values = new Map();
  const fields = new Set();
  const lastValues = new Map(); // by field, since asking for its mark before each paint is slow
  const runs = new Set();
  let runsChanged = false;
  const changes = { subtree: true, childList: true, characterData: true };
  const observer = new MutationObserver((records) => {
    for (const record of records) {
      if (record.type === "characterData") search(record.target);
      record.addedNodes.forEach(search);
    }
  });
  const visitor = {
    text(node) {
      if (node.data.trim()) texts.add(node.data);
      runsChanged ||= node.data.trim().length === 1;
      if (lineOf(node) !== node.parentElement) lines.add(lineOf(node));
    },
    element(node) {
      if (matches(node, "input, textarea, [contenteditable]")) fields.add(node);
    },
    shadowRoot: (root) => observer.observe(root, changes),
  };
  const search = (root) => walkContent(root, visitor);
  // A field's value changes without a mutation, so fields are read before each paint.
  const readFields = () => {
    for (const field of fields) {
      if (!field.isConnected) fields.delete(field);
      const value = field.value ?? (isMarked(field) ? field.textContent : "");
      if (!value || lastValues.get(field) === value || field.type === "password" || !field.checkVisibility()) continue;
      lastValues.set(field, value);
      const entry = picturedField(field, value);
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
    collect() {
      search(document);
      lastValues.clear();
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
};
