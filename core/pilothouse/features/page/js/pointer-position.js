// Gives where the pointer last was in the page, as [x, y].
import { activityMonitor } from "../../../browser/js/lib/activity.js";

export default () => activityMonitor().pointer ?? [0, 0];
