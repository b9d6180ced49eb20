// Tells whether this document has painted. Until it has, Chromium may go on showing the one before
// it. An empty document reports no paint, so it counts as painted a moment after its load.

export default () => {
  if (performance.getEntriesByType("paint").length) return true;
  const loadedAt = performance.getEntriesByType("navigation")[0]?.loadEventEnd ?? 0;
  return document.readyState === "complete" && performance.now() - loadedAt > 400;
};
