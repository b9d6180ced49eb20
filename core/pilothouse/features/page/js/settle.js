// Waits for a page's reaction to an action, and then calls `read`. A page that is still after its
// next frame has finished reacting. Any other gets a moment, a tick of each quick interval, and the
// timers that the action started.

import { activityMonitor, pause } from "../../../browser/js/lib/activity.js";

export default (read) => async (subject, [hasBackgroundActivity, argument]) => {
  const monitor = activityMonitor();
  const { timers, intervals = new Map() } = monitor;
  const began = performance.now();
  const moment = pause(Math.max(100, ...intervals.values()));
  await Promise.race([moment, monitor.frame?.() ?? moment]); // a background tab draws no frame
  const busy = hasBackgroundActivity || intervals.size || monitor.due > began || monitor.animations?.().length;
  if (busy) await moment;
  while (timers?.size && performance.now() < began + 1200) await pause(15);
  return read(subject, argument);
};
