// Finds the monitor that activity-monitor.js has put into this document.

export const MONITOR = Symbol.for("pilothouse.monitor");

// A document that loaded before Pilothouse attached may have none, and then every member is undefined.
export const activityMonitor = () => window[MONITOR] ?? {};

// Waits without the wait counting as the page's own activity.
export function pause(ms) {
  return activityMonitor().pause?.(ms) ?? new Promise((done) => setTimeout(done, ms));
}
