// Waits for a page's reaction to an action. A page that is still after its next frame has ended it.
// Any other gets a moment, a tick of each quick interval, and the timers that the action started.
async (talkative) => {
  const witness = window[Symbol.for("pilothouse.witness")] ?? {};
  const { timers, intervals = new Map(), pause = (ms) => new Promise((done) => setTimeout(done, ms)) } = witness;
  const began = performance.now();
  const moment = pause(Math.max(100, ...intervals.values()));
  await Promise.race([moment, witness.frame?.() ?? moment]); // a tab out of sight draws no frame
  const lively = talkative || intervals.size || witness.due > began || witness.animations?.().length;
  if (lively) await moment;
  while (timers?.size && performance.now() < began + 1200) await pause(15);
}
