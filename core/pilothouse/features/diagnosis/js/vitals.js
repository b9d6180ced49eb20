// Reads the timings that the browser has kept for this document, by the definitions of Core Web
// Vitals.

export default () => {
  const buffered = (type, options) => {
    const observer = new PerformanceObserver(() => {});
    observer.observe({ type, buffered: true, ...options });
    const entries = observer.takeRecords();
    observer.disconnect();
    return entries;
  };
  const round = (value, digits = 1) => (value === undefined ? null : Number(value.toFixed(digits)));

  // The worst burst of shifts: at most 1 s apart and 5 s in all.
  const shifts = buffered("layout-shift").filter((shift) => !shift.hadRecentInput);
  let burst = null;
  let score = 0;
  for (const { startTime, value } of shifts) {
    if (!burst || startTime - burst.last >= 1000 || startTime - burst.first >= 5000) {
      burst = { first: startTime, sum: 0 };
    }
    burst.last = startTime;
    score = Math.max(score, (burst.sum += value));
  }

  // The slowest interaction, skipping one in every fifty.
  const slowest = new Map();
  for (const { interactionId, duration } of [...buffered("first-input"), ...buffered("event")]) {
    if (interactionId) slowest.set(interactionId, Math.max(duration, slowest.get(interactionId) ?? 0));
  }
  const durations = [...slowest.values()].sort((a, b) => b - a);
  const skipped = Math.floor((performance.interactionCount ?? 0) / 50);

  const largest = buffered("largest-contentful-paint").at(-1);
  return {
    url: location.href,
    ttfb: round(performance.getEntriesByType("navigation")[0]?.responseStart),
    fcp: round(buffered("paint").find(({ name }) => name === "first-contentful-paint")?.startTime),
    lcp: largest
      ? {
          startTime: round(largest.startTime),
          size: largest.size,
          element: largest.element?.localName ?? null,
          url: largest.url || null,
        }
      : null,
    cls: {
      score: round(score, 4),
      entries: shifts.map(({ startTime, value }) => ({ startTime: round(startTime), value: round(value, 4) })),
    },
    inp: round(durations[Math.min(skipped, durations.length - 1)]),
  };
};
