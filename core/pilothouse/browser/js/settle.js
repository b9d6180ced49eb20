// Waits for the next frames, and for the short timers that an action has started.
async () => {
  const timers = window[Symbol.for("pilothouse.witness")]?.timers;
  const until = performance.now() + 1200;
  await new Promise((done) => setTimeout(done, 100));
  while (timers?.size && performance.now() < until) {
    await new Promise((done) => setTimeout(done, 15));
  }
}
