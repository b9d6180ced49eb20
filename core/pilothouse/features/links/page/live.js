// Runs the live link's page: shows the state that the hub sends, and passes on what the person
// does.

import { Connection } from "./connection.js";
import { Keyboard, touchScreen } from "./keyboard.js";
import { followMouse } from "./mouse.js";
import { changed, byId, showAddress, showDialog, showMenu, showTabs, showTakeOver, toast } from "./panels.js";
import { Viewport } from "./viewport.js";
import { followTouch } from "./touch.js";

const COVER_TEXTS = {
  connecting: ["Connecting", ""],
  offline: ["Reconnecting", "The hub cannot be reached just now."],
  ended: ["This session has ended", "The link no longer works. You can close this page."],
  crowded: ["Too many people are watching", "Reload this page once someone has left."],
  other: ["Someone else has the helm", "What they do is private. The page comes back when they are done."],
  withheld: ["The page is hidden", "It shows something that was typed in private, or a site that the agent may not see. It comes back when that is gone."],
  tabless: ["No tab is active", ""],
  waiting: ["Waiting for the page", ""],
};

const NO_STATE = { tabs: [], handoffs: [] };
let state = NO_STATE;
let outage = "connecting";

const helm = {
  get held() {
    return state.helm === "you";
  },
  steer(gesture) {
    if (!helm.held) return;
    if (!state.take_over?.code) connection.steer(gesture);
    else if (gesture.kind !== "wheel" && gesture.action !== "move") toast("That was not sent. Answer the warning first.");
  },
  giveBack: () => connection.order({ order: "return-helm" }),
  warn: toast,
  touched() {
    keyboard.reset();
    if (!helm.held) toast(state.view_only ? "This link is for watching only." : "Take the helm first.");
    else if (!touchScreen.matches) keyboard.focus();
  },
};

const viewport = new Viewport();
const keyboard = new Keyboard(helm);
const reportVisibility = () => connection.tell({ order: "look", looking: !document.hidden });

const connection = new Connection({
  opened: reportVisibility,
  closed(why, unanswered) {
    if (unanswered && helm.held) toast("The connection broke, so your last keys may not have arrived. Check the field.");
    [state, outage] = [NO_STATE, why];
    render();
  },
  state(latest) {
    [state, outage] = [latest, null];
    keyboard.commandKey = latest.command_key;
    render();
  },
  async frame(frame) {
    try {
      await viewport.draw(frame);
      render();
    } finally {
      connection.tell({ order: "shown" });
    }
  },
  done: ({ problem }) => problem && toast(problem),
  notice: ({ text }) => toast(text),
});

function status() {
  if (outage) return outage === "ended" ? "Ended" : "Not connected";
  if (state.helm === "agent") return state.view_only ? "Watching only" : "Agent at the helm";
  return helm.held ? "You have the helm" : "Helm taken";
}

function renderCover(tab) {
  const hidden = outage ?? (state.helm === "other" ? "other" : state.withheld ? "withheld" : !tab && "tabless");
  if (hidden) viewport.clear();
  const cover = hidden || (viewport.blank && "waiting");
  byId("cover").hidden = !cover;
  if (cover) [byId("cover-title").textContent, byId("cover-text").textContent] = COVER_TEXTS[cover];
}

function renderHelm() {
  const asked = state.handoffs.length > 0;
  const mayAct = !outage && !state.view_only && state.helm !== "other";
  document.body.dataset.helm = state.helm ?? "";
  if (changed("held", helm.held) && helm.held) byId("toast").hidden = true; // such as an earlier refusal
  byId("status").textContent = status();
  byId("session").textContent = outage ? "" : `${state.agent} · ${state.session}`;
  byId("take").hidden = !mayAct || helm.held || Boolean(state.admission_code);
  byId("admission").hidden = !state.admission_code;
  byId("admission-code").textContent = state.admission_code ?? "";
  byId("give").textContent = asked ? "I'm done" : "Give it back";
  for (const each of document.querySelectorAll("#give, #keys, [data-travel]")) each.hidden = !helm.held;
  byId("handoff").hidden = !asked;
  byId("instruction").textContent = state.handoffs.join("\n");
  byId("decline").hidden = !mayAct;
  byId("declining").hidden ||= !(asked && mayAct);
}

function renderFocus(tab) {
  const { box, keyboard: wanted, menu } = state.focus ?? {};
  if (changed("typing", [helm.held, tab?.id, tab?.url, tab?.dialog, state.take_over?.code])) {
    keyboard.reset();
    const free = helm.held && !tab?.dialog && !state.take_over?.code && byId("declining").hidden;
    if (free && !touchScreen.matches) keyboard.focus();
  }
  // By its column and width, a field is the same one while the page scrolls.
  if (changed("field", wanted && box && [wanted, box.x, box.width]) && wanted && box && touchScreen.matches) {
    viewport.reveal(box);
    keyboard.focus();
  }
  keyboard.matchField(wanted, box && viewport.toScreen(box));
  showMenu(menu, box && viewport.toScreen(box), (index) => helm.steer({ kind: "pick", index }));
}

function render() {
  const tab = state.tabs.find(({ active }) => active);
  if (!changed("all", [state, outage, viewport.blank])) return;
  renderCover(tab);
  renderHelm();
  showAddress(tab?.url);
  showTabs(state.tabs, helm.held, (id) => connection.order({ order: "switch-tab", tab: id }));
  showDialog(tab, helm.held && !state.take_over?.code);
  showTakeOver(state.take_over, (field, released) => connection.order({ order: "release-field", field, released }));
  renderFocus(tab);
}

function answer(accept) {
  // The suggested answer is shown masked, so the hub fills in the real one.
  const { value, defaultValue } = byId("dialog-text");
  connection.order({ order: "answer-dialog", accept, text: value === defaultValue ? null : value });
}

const clicks = {
  take: () => connection.order({ order: "take-helm" }),
  give: helm.giveBack,
  zoom: () => viewport.toggleZoom(),
  accept: () => answer(true),
  dismiss: () => answer(false),
  "remove-code": () => connection.order({ order: "answer-code-warning", reload: true }),
  "keep-code": () => connection.order({ order: "answer-code-warning", reload: false }),
  decline() {
    byId("declining").hidden = false;
    byId("reason").focus();
  },
  "go-on": () => (byId("declining").hidden = true),
  "send-reason": () => connection.order({ order: "decline", reason: byId("reason").value }),
};
for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);

for (const [card, enter, escape] of [["dialog", "accept", "dismiss"], ["declining", "send-reason", "go-on"]]) {
  byId(card).addEventListener("keydown", ({ key, target, isComposing }) => {
    if (isComposing) return;
    if (key === "Enter" && target.localName === "input") clicks[enter]();
    if (key === "Escape") clicks[escape]();
  });
}
for (const button of document.querySelectorAll("nav button")) {
  button.addEventListener("mousedown", (event) => event.preventDefault()); // typing goes on
  const direction = button.dataset.travel;
  if (direction) button.addEventListener("click", () => connection.order({ order: "travel", direction }));
}
document.addEventListener("visibilitychange", reportVisibility);
followMouse(viewport, helm);
followTouch(viewport, helm);
