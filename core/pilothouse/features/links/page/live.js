// The live link: shows the state that the hub sends, and passes on what the person does.

import { Connection } from "./connection.js";
import { Keyboard, onScreen } from "./keyboard.js";
import { followMouse } from "./mouse.js";
import { changed, part, showAddress, showDialog, showMenu, showTabs, showTakeOver, toast } from "./panels.js";
import { Stage } from "./stage.js";
import { followTouch } from "./touch.js";

const CURTAINS = {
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
    keyboard.forget();
    if (!helm.held) toast(state.view_only ? "This link is for watching only." : "Take the helm first.");
    else if (!onScreen.matches) keyboard.listen();
  },
};

const stage = new Stage();
const keyboard = new Keyboard(helm);
const look = () => connection.tell({ order: "look", looking: !document.hidden });

const connection = new Connection({
  opened: look,
  closed(why, unanswered) {
    if (unanswered && helm.held) toast("The connection broke, so your last keys may not have arrived. Check the field.");
    [state, outage] = [NO_STATE, why];
    render();
  },
  state(news) {
    [state, outage] = [news, null];
    keyboard.commandKey = news.command_key;
    render();
  },
  async frame(frame) {
    try {
      await stage.draw(frame);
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
  return helm.held ? "You have the helm" : "In private hands";
}

function renderCurtain(tab) {
  const hidden = outage ?? (state.helm === "other" ? "other" : state.withheld ? "withheld" : !tab && "tabless");
  if (hidden) stage.clear();
  const curtain = hidden || (stage.blank && "waiting");
  part("curtain").hidden = !curtain;
  if (curtain) [part("curtain-title").textContent, part("curtain-text").textContent] = CURTAINS[curtain];
}

function renderHelm() {
  const asked = state.handoffs.length > 0;
  const mayAct = !outage && !state.view_only && state.helm !== "other";
  document.body.dataset.helm = state.helm ?? "";
  if (changed("held", helm.held) && helm.held) part("toast").hidden = true; // such as an earlier refusal
  part("status").textContent = status();
  part("session").textContent = outage ? "" : `${state.agent} · ${state.session}`;
  part("take").hidden = !mayAct || helm.held || Boolean(state.admission_code);
  part("admission").hidden = !state.admission_code;
  part("admission-code").textContent = state.admission_code ?? "";
  part("give").textContent = asked ? "I'm done" : "Give it back";
  for (const each of document.querySelectorAll("#give, #keys, [data-travel]")) each.hidden = !helm.held;
  part("handoff").hidden = !asked;
  part("instruction").textContent = state.handoffs.join("\n");
  part("decline").hidden = !mayAct;
  part("declining").hidden ||= !(asked && mayAct);
}

function renderFocus(tab) {
  const { box, keyboard: wanted, menu } = state.focus ?? {};
  if (changed("typing", [helm.held, tab?.id, tab?.url, tab?.dialog, state.take_over?.code])) {
    keyboard.forget();
    const free = helm.held && !tab?.dialog && !state.take_over?.code && part("declining").hidden;
    if (free && !onScreen.matches) keyboard.listen();
  }
  // By its column and width, a field is the same one while the page scrolls.
  if (changed("field", wanted && box && [wanted, box.x, box.width]) && wanted && box && onScreen.matches) {
    stage.reveal(box);
    keyboard.listen();
  }
  keyboard.suit(wanted, box && stage.toScreen(box));
  showMenu(menu, box && stage.toScreen(box), (index) => helm.steer({ kind: "pick", index }));
}

function render() {
  const tab = state.tabs.find(({ active }) => active);
  if (!changed("all", [state, outage, stage.blank])) return;
  renderCurtain(tab);
  renderHelm();
  showAddress(tab?.url);
  showTabs(state.tabs, helm.held, (id) => connection.order({ order: "switch-tab", tab: id }));
  showDialog(tab, helm.held && !state.take_over?.code);
  showTakeOver(state.take_over, (field, released) => connection.order({ order: "release-field", field, released }));
  renderFocus(tab);
}

function answer(accept) {
  // The suggested answer is shown masked, so the hub fills in the real one.
  const { value, defaultValue } = part("dialog-text");
  connection.order({ order: "answer-dialog", accept, text: value === defaultValue ? null : value });
}

const clicks = {
  take: () => connection.order({ order: "take-helm" }),
  give: helm.giveBack,
  zoom: () => stage.toggleZoom(),
  accept: () => answer(true),
  dismiss: () => answer(false),
  "remove-code": () => connection.order({ order: "answer-code-warning", reload: true }),
  "keep-code": () => connection.order({ order: "answer-code-warning", reload: false }),
  decline() {
    part("declining").hidden = false;
    part("reason").focus();
  },
  "go-on": () => (part("declining").hidden = true),
  "send-reason": () => connection.order({ order: "decline", reason: part("reason").value }),
};
for (const [id, action] of Object.entries(clicks)) part(id).addEventListener("click", action);

for (const [card, enter, escape] of [["dialog", "accept", "dismiss"], ["declining", "send-reason", "go-on"]]) {
  part(card).addEventListener("keydown", ({ key, target, isComposing }) => {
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
document.addEventListener("visibilitychange", look);
followMouse(stage, helm);
followTouch(stage, helm);
