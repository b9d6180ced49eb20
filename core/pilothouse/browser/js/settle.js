// Waits for the next frames, a tick of each quick interval, and for the short timers that an action has started.
async () => {
  const { timers, intervals = new Map() } = window[Symbol.for("pilothouse.witness")] ?? {};
  const until = performance.now() + 1200;
  await new Promise((done) => setTimeout(done, Math.max(100, ...intervals.values())));
  while (timers?.size && performance.now() < until) {
    await new Promise((done) => setTimeout(done, 15));
  }
}
