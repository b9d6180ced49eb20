// Waits for a page's reaction to an action, and then calls `read`. A page that is still after its
// next frame has finished reacting. Any other gets a moment, a tick of each quick interval, and the
// timers that the action started.

import { animations, nextFrame, pageActivity, pause } from "../../../browser/js/lib/activity.js";

export default (read) => async (subject, [hasBackgroundActivity, argument]) => {
  const began = performance.now();
  const moment = pause(Math.max(100, pageActivity().interval ?? 0));
  await Promise.race([moment, nextFrame()]);
  const { interval, due } = pageActivity();
  if (hasBackgroundActivity || interval !== null || due > began || animations().length) await moment;
  while (pageActivity().timers && performance.now() < began + 1200) await pause(15);
  return read(subject, argument);
};
