// Until a new document has painted, Chromium may go on showing the one before it.
// An empty document reports no paint, so it is given a moment after its load.
() => {
  if (performance.getEntriesByType("paint").length) return true;
  const loadedAt = performance.getEntriesByType("navigation")[0]?.loadEventEnd ?? 0;
  return document.readyState === "complete" && performance.now() - loadedAt > 400;
}
