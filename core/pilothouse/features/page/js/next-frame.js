// Resolves once the page has drawn, and has run what it had queued by then.

import { activityMonitor } from "../../../browser/js/lib/activity.js";

export default () => activityMonitor().frame?.() ?? new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
