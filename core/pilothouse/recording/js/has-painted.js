// Until a new document has painted, Chromium goes on showing the one before it.
() => document.readyState === "complete" || performance.getEntriesByType("paint").length > 0
