// Starts the phone page, and shows the screen that its address asks for.
//
// After the `#` stands a request's id, `pair=CODE`, or nothing for the list.

import { guardTaps } from "../assets/tap-guard.js";
import { Connection, credential } from "./connection.js";
import { $, showMessage, showScreen } from "./elements.js";
import { pair } from "./pairing.js";
import { showPicture } from "./picture.js";
import { showQueue } from "./queue.js";
import { RequestScreen } from "./request.js";

const TOAST_MS = 6000;
const NOT_PAIRED = "Only a paired device can see or answer requests. Pair this browser from the Pilothouse console.";

let wanted = null; // the id of the request to show
let queue = null; // the hub's latest, while this device is known to be paired
let toastTimer;

async function send(order) {
  const result = await connection.order(order);
  clearTimeout(toastTimer);
  $("toast").textContent = result.problem;
  $("toast").hidden = !result.problem;
  toastTimer = setTimeout(() => ($("toast").hidden = true), TOAST_MS);
  return result.problem ? null : result;
}

const request = new RequestScreen(send);
const connection = new Connection({
  opened: () => connection.tell({ order: "show", request: wanted }),
  queue(event) {
    if (JSON.stringify(event) !== JSON.stringify(queue)) showQueue(event, send);
    queue = event;
    request.setQueue(queue);
    $("status").textContent = queue.device;
    $("offline").hidden = true;
    showHeader();
    if (!wanted) showScreen("queue");
  },
  request: (view) => view.summary.id === wanted && request.show(view),
  picture: (picture) => picture.request === wanted && showPicture(picture),
  ended: (event) => event.request === wanted && request.end(event.text),
  closed(why) {
    request.disconnect();
    $("status").textContent = why === "offline" ? "Not connected" : "Connecting";
    if (why === "offline") $("offline").hidden = false;
    if (why === "unpaired") leave(() => showMessage("Not paired", NOT_PAIRED));
  },
});

function showHeader() {
  const others = queue?.requests.filter((each) => each.id !== wanted).length;
  $("back").hidden = !(queue && wanted);
  $("logo").hidden = $("name").hidden = !$("back").hidden;
  $("others").textContent = others || "";
  $("onward").hidden = !others; // the agent may have asked anew since the notice
  $("onward").textContent = `See what is waiting (${others})`;
  document.title = queue?.requests.length ? `(${queue.requests.length}) Pilothouse` : "Pilothouse";
}

// Drops the connection and all that the hub has sent, for a screen that needs no pairing.
function leave(show) {
  connection.stop();
  request.clear();
  showQueue({ requests: [], agents: [] }, send);
  queue = null;
  showHeader();
  $("status").textContent = "";
  $("offline").hidden = true;
  show();
}

function followAddress() {
  const target = location.hash.slice(1);
  if (target.startsWith("pair=")) {
    history.replaceState(null, "", location.pathname); // the code stays out of the history
    return leave(() => pair(target.slice("pair=".length), followAddress));
  }
  if (!credential.get()) return leave(() => showMessage("Not paired", NOT_PAIRED));
  wanted = target || null;
  request.clear();
  showHeader();
  showScreen(queue && !wanted ? "queue" : null);
  if (!connection.tell({ order: "show", request: wanted })) connection.start();
}

function mayStore() {
  try {
    return localStorage !== null;
  } catch {
    return false;
  }
}

if (!isSecureContext) {
  leave(() => showMessage("This connection is not private", "Open the hub at its https:// address."));
} else if (!mayStore()) {
  leave(() => showMessage("This browser blocks site data", "Allow it for this site, which keeps the pairing there."));
} else {
  guardTaps(document.body, "#queue button, #request button:not(#read-on)");
  addEventListener("hashchange", followAddress);
  followAddress();
}
