// Runs the live link's page: shows the state that the hub sends, and passes on what the person
// does.

import { Connection } from "./connection.js";
import { FileCard } from "./file-card.js";
import { Keyboard, touchScreen } from "./keyboard.js";
import { followMouse } from "./mouse.js";
import { changed, byId, placeMenu, showAddress, showDialog, showMenu, showTabs, showTakeOver, toast } from "./panels.js";
import { PromptCards } from "./prompt-cards.js";
import { guardTaps, holdTaps } from "./tap-guard.js";
import { TimeLimit } from "./time-limit.js";
import { Viewport } from "./viewport.js";
import { followTouch } from "./touch.js";

const COVER_TEXTS = {
  connecting: ["Connecting", ""],
  offline: ["Reconnecting", "The hub cannot be reached just now."],
  unreachable: ["The hub does not answer", "If it has stopped, this session has ended. If it is the network, this page comes back by itself."],
  expired: ["This session has ended", "It reached its time limit. You can close this page."],
  ended: ["This session has ended", "The link no longer works. You can close this page."],
  crowded: ["Too many people are watching", "Reload this page once someone has left."],
  other: ["Someone else has the helm", "What they do is private. The page comes back when they are done."],
  offered: ["The operator is passing you the helm", "Take it to see the page. The agent waits meanwhile."],
  withheld: ["The page is hidden", "It shows something that was typed in private, or a site that the agent may not see. It comes back when that is gone."],
  tabless: ["No tab is active", ""],
  waiting: ["Waiting for the page", ""],
};

const NO_STATE = { tabs: [], handoffs: [] };
let state = NO_STATE;
let outage = "connecting";
let fromPhonePage = false;

const helm = {
  get held() {
    return state.helm === "you";
  },
  // Whether the person's keys are for the page, and not for a card in front of it.
  get takesKeys() {
    return helm.held && !document.querySelector(".card:not([hidden])");
  },
  steer(gesture) {
    if (!helm.held) return;
    if (!state.take_over?.code) connection.steer(gesture);
    else if (gesture.kind !== "wheel" && gesture.action !== "move") toast("That was not sent. Answer the warning first.");
  },
  giveBack: () => returnHelm({ leave_handoff_open: true }),
  leavePage: () => byId(state.handoffs.length ? "decline" : "give").focus(),
  warn: toast,
  touched(event) {
    keyboard.reset();
    if (!helm.held) toast(state.view_only ? "This link is for watching only." : "Take the helm first.");
    else if (!touchScreen.matches || isOnFocusedField(event)) keyboard.focus();
  },
};

function returnHelm(fields) {
  if (fileCard.sending) toast("Your files are still being sent. Wait for them, or cancel.");
  else connection.order({ order: "return-helm", ...fields });
}

function isOnFocusedField(event) {
  const { box, keyboard: wanted } = state.focus ?? {};
  const { x, y } = viewport.toPage(event);
  return wanted && box && x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;
}

// A phone's keyboard takes up room as it opens, and may leave the field out of sight.
function keepFocusInSight() {
  const { box, menu } = state.focus ?? {};
  if (box && !menu && touchScreen.matches && keyboard.focused) viewport.reveal(box);
  if (menu) placeMenu(box && viewport.toScreen(box));
}

// Has the keys go to the page again, once no card needs them.
function returnKeys() {
  if (changed("takesKeys", helm.takesKeys) && helm.takesKeys && !touchScreen.matches) keyboard.focus();
}

const viewport = new Viewport(keepFocusInSight);
const keyboard = new Keyboard(helm);
const timeLimit = new TimeLimit();
const reportVisibility = () => connection.tell({ order: "look", looking: !document.hidden });

const connection = new Connection({
  opened: reportVisibility,
  closed(why, unanswered) {
    if (unanswered && helm.held) toast("The connection broke, so your last keys may not have arrived. Check the field.");
    [state, outage] = [NO_STATE, why];
    if (why === "ended") timeLimit.stop();
    render();
  },
  state(latest) {
    [state, outage] = [latest, null];
    fromPhonePage = latest.from_phone_page;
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
  copied: copyHere,
  notice: ({ text }) => toast(text),
  limit: ({ seconds_left: seconds }) => timeLimit.start(seconds),
});
const fileCard = new FileCard(connection, returnKeys);
const promptCards = new PromptCards(connection);

// Puts what was copied in the remote page on this device's clipboard.
async function copyHere({ text, refusal, by_page: byPage }) {
  if (refusal) return toast(refusal);
  try {
    await navigator.clipboard.writeText(text);
    toast(`${byPage ? "The page copied" : "Copied"} ${[...text].length.toLocaleString("en")} characters.`);
  } catch {
    toast("Nothing was copied: this browser does not let the link use its clipboard.");
  }
}

function status() {
  if (outage) return outage === "ended" ? "Ended" : "Not connected";
  if (state.helm === "agent") return state.view_only ? "Watching only" : "Agent at the helm";
  return helm.held ? "You have the helm" : "Helm taken";
}

function renderCover(tab) {
  const hidden = outage ?? (state.helm_offered ? "offered" : state.helm === "other" ? "other" : state.withheld ? "withheld" : !tab && "tabless");
  if (hidden) viewport.clear();
  const cover = hidden || (viewport.blank && "waiting");
  byId("cover").hidden = !cover;
  if (cover) [byId("cover-title").textContent, byId("cover-text").textContent] = COVER_TEXTS[cover === "ended" && timeLimit.reached ? "expired" : cover];
  byId("back-from-cover").hidden = !fromPhonePage || !outage;
}

function renderHelm() {
  const asked = state.handoffs.length > 0;
  const mayAct = !outage && !state.view_only && state.helm !== "other";
  document.body.dataset.helm = state.helm ?? "";
  if (changed("held", helm.held) && helm.held) byId("toast").hidden = true; // such as an earlier refusal
  byId("status").textContent = status();
  byId("session").textContent = outage ? "" : `${state.agent} · ${state.session}`;
  byId("take").hidden = !(mayAct || state.helm_offered) || helm.held || Boolean(state.admission_code);
  byId("admission").hidden = !state.admission_code;
  byId("admission-code").textContent = state.admission_code ?? "";
  byId("give").textContent = asked ? "Finish later" : "Give it back";
  byId("give").title = asked ? "Give the helm back, and leave the request open" : "";
  byId("give").classList.toggle("primary", !asked);
  for (const each of document.querySelectorAll("#give, #done, #keys, [data-travel]")) each.hidden = !helm.held;
  byId("back").hidden = !fromPhonePage || helm.held || Boolean(outage);
  byId("lapsed").hidden = !state.helm_lapsed;
  byId("handoff").hidden = !asked;
  byId("instruction").textContent = state.handoffs.join("\n");
  byId("decline").hidden = !mayAct;
  byId("declining").hidden ||= !(asked && mayAct);
  if (!outage && changed("handoffs", state.handoffs)) {
    byId("reason").value = "";
    holdTaps();
  }
}

// Starts afresh on another page, where the part that was zoomed in on may be empty.
function renderPage(tab) {
  if (!tab) return;
  if (changed("tab", tab.id)) viewport.clear();
  if (changed("page", [tab.id, tab.url.split(/[?#]/)[0]])) {
    viewport.fit();
    changed("revealed", null);
  }
}

function renderFocus(tab) {
  const { box, keyboard: wanted, menu } = state.focus ?? {};
  if (changed("typing", [helm.held, tab?.id, tab?.url, tab?.dialog, state.take_over?.code])) keyboard.reset();
  returnKeys();
  // A page that does not say where its focus is may still have it in a password field.
  if (state.focus) {
    if (changed("field", wanted?.field) && touchScreen.matches) keyboard.reset();
    keyboard.matchField(wanted, box && viewport.toScreen(box));
    const field = helm.takesKeys && !viewport.blank && box && wanted?.field;
    if (changed("revealed", field) && field && touchScreen.matches) {
      viewport.reveal(box);
      keyboard.focus();
    }
  }
  showMenu(menu, box && viewport.toScreen(box), (index) => helm.steer({ kind: "pick", index }));
}

function render() {
  const tab = state.tabs.find(({ active }) => active);
  renderPage(tab);
  if (!changed("all", [state, outage, viewport.blank])) return;
  renderCover(tab);
  renderHelm();
  showAddress(tab?.url);
  showTabs(state.tabs, helm.held, (id) => connection.order({ order: "switch-tab", tab: id }));
  showDialog(tab, helm.held && !state.take_over?.code);
  showTakeOver(state.take_over, (field, released) => connection.order({ order: "release-field", field, released }));
  fileCard.show(state.take_over?.chooser, state.max_file_megabytes, Boolean(tab?.dialog), !outage);
  promptCards.show(state.take_over);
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
  done: () => returnHelm({}),
  zoom: () => viewport.toggleZoom(),
  accept: () => answer(true),
  dismiss: () => answer(false),
  "remove-code": () => connection.order({ order: "answer-code-warning", reload: true }),
  "keep-code": () => connection.order({ order: "answer-code-warning", reload: false }),
  decline() {
    byId("declining").hidden = false;
    byId("reason").focus();
    returnKeys();
  },
  "go-on"() {
    byId("declining").hidden = true;
    byId("decline").focus();
    returnKeys();
  },
  "send-reason": () => connection.order({ order: "decline", reason: byId("reason").value }),
};
for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);

const CARD_KEYS = {
  dialog: { Enter: "accept", Escape: "dismiss" },
  declining: { Enter: "send-reason", Escape: "go-on" },
  picker: { Enter: "set-picker", Escape: "cancel-picker" },
  "sign-in": { Enter: "send-sign-in", Escape: "cancel-sign-in" },
  chooser: { Escape: "cancel-files" },
};
for (const [card, buttons] of Object.entries(CARD_KEYS)) {
  byId(card).addEventListener("keydown", (event) => {
    const { key, target, isComposing } = event;
    if (isComposing || !buttons[key] || (key === "Enter" && target.localName !== "input")) return;
    event.preventDefault(); // or it would go on to the page, once the card has closed
    byId(buttons[key]).click();
  });
}
for (const button of document.querySelectorAll("nav button")) {
  button.addEventListener("mousedown", (event) => event.preventDefault()); // typing goes on
  const direction = button.dataset.travel;
  if (direction) button.addEventListener("click", () => connection.order({ order: "travel", direction }));
}
document.addEventListener("visibilitychange", reportVisibility);
guardTaps(document.body, "button:not([data-key], #zoom, #go-on), a, [role=option]:not(.off)");
// A button that a card or a list has covered is as new as one that has just appeared.
const overlays = [...document.querySelectorAll(".card, #menu")];
const holdUncovered = new MutationObserver(() => changed("overlays", overlays.map(({ hidden }) => hidden)) && holdTaps());
for (const overlay of overlays) holdUncovered.observe(overlay, { attributeFilter: ["hidden"] });
followMouse(viewport, helm);
followTouch(viewport, helm);
