// Shows one request, and the buttons that answer it.
//
// The screen never moves on to another request by itself, so a tap cannot land on a new one.

import { holdTaps } from "../assets/tap-guard.js";
import { $, element, fill, showMessage, showScreen, toned, waitsUntil } from "./elements.js";
import { clearPicture } from "./picture.js";

const OVERLAP = 80; // pixels that "Read on" shows again, since the button covers some

const factRows = (facts) =>
  facts.flatMap(([label, parts]) => [element("dt", "", label), element("dd", "", toned(parts))]);

export class RequestScreen {
  #send;
  #view = null;
  #queue = null;
  #live = false; // the hub has sent this request on the present connection
  #endSeen = false;
  #sending = false;
  #writing = null; // "deny" or "answer", while the person types
  #outcome = "";

  // `send` gives the hub's answer to an order, or null if it was refused.
  constructor(send) {
    this.#send = send;
    new IntersectionObserver(() => this.#checkEnd(), { root: $("reading") }).observe($("end"));
    $("read-on").onclick = () => {
      const height = $("reading").clientHeight;
      $("reading").scrollBy(0, Math.max(height - OVERLAP, height / 3));
    };
    $("approve").onclick = () => this.#endSeen && this.#decide({ order: "approve" }, "Approved.");
    $("deny").onclick = () => this.#write("deny");
    $("reply").onclick = () => this.#write("answer");
    $("cancel").onclick = () => this.#write(null);
    $("words").oninput = () => this.#update();
    $("send").onclick = () => {
      const outcome = this.#writing === "deny" ? "Denied." : "Answered.";
      this.#decide({ order: this.#writing, text: $("words").value.trim() }, outcome);
    };
    $("take").onclick = async () => {
      const result = await send({ order: "take-handoff", request: this.#view.summary.id });
      if (result) location.assign(`..${result.path}`);
    };
    $("pause").onclick = () => send({ order: "pause", agent: this.#view.agent, paused: !this.#agent?.paused });
    $("leave").onclick = () => (location.hash = "");
  }

  // Forgets the request, and all that was typed for it.
  clear() {
    [this.#view, this.#writing, this.#outcome, this.#endSeen] = [null, null, "", false];
    $("words").value = "";
    clearPicture(false);
    for (const id of ["title", "agent", "place", "question", "facts", "claims", "source", "choices", "footnote"]) {
      fill($(id), []);
    }
  }

  // Shows a request. After a reconnection, the place in it and any draft stay as they were.
  show(view) {
    const isNew = this.#view?.summary.id !== view.summary.id;
    if (isNew) this.#draw(view);
    this.#live = true;
    showScreen("request");
    this.#update();
    if (isNew) $("reading").scrollTo(0, 0);
    this.#checkEnd();
    holdTaps();
  }

  end(text) {
    if (!this.#view) return showMessage("This request has ended", text);
    this.#outcome ||= text;
    this.#write(null);
  }

  setQueue(queue) {
    this.#queue = queue;
    this.#update();
  }

  disconnect() {
    this.#live = false;
    this.#update();
  }

  get #agent() {
    return this.#queue?.agents.find((agent) => agent.id === this.#view.agent);
  }

  #draw(view) {
    this.clear();
    this.#view = view;
    $("kind").textContent = view.summary.kind;
    $("expiry").textContent = waitsUntil(view.summary.expires_at);
    $("title").append(toned(view.summary.title));
    $("agent").append(toned(view.summary.agent));
    $("place").append(toned(view.place));
    clearPicture(view.has_page);
    fill($("facts"), factRows(view.facts));
    fill($("claims"), factRows(view.claims));
    $("claimed").hidden = !view.claims.length;
    if (view.is_code) fill($("source"), view.lines.map((line) => element("li", "", toned(line))));
    else fill($("question"), view.lines.map((line) => element("span", "", toned(line))));
    for (const [text, shown] of view.choices) {
      const button = element("button", "", toned(shown));
      button.onclick = () => this.#decide({ order: "answer", text }, `Answered: ${button.textContent}`);
      $("choices").append(button);
    }
    $("footnote").textContent = view.footnote;
  }

  // Notes that the request's last line is on the screen, which lets it be approved.
  #checkEnd() {
    if (!this.#view || $("request").hidden || this.#endSeen) return;
    this.#endSeen = $("end").getBoundingClientRect().top <= $("reading").getBoundingClientRect().bottom;
    this.#update();
  }

  #write(kind) {
    this.#writing = kind;
    $("words").value = "";
    this.#update();
    if (kind) $("words").focus();
  }

  async #decide(order, outcome) {
    const view = this.#view;
    this.#sending = true;
    this.#update();
    const result = await this.#send({ ...order, request: view.summary.id });
    this.#sending = false;
    if (result && view === this.#view) {
      this.#outcome = outcome;
      this.#write(null);
    }
    this.#update();
  }

  #update() {
    if (!this.#view) return;
    const [kind, ended, denying] = [this.#view.kind, this.#outcome !== "", this.#writing === "deny"];
    const shown = {
      outcome: ended,
      leave: ended,
      expiry: !ended,
      footnote: !ended,
      actions: !ended && !this.#writing,
      writing: this.#writing,
      approve: kind === "approval",
      reply: kind === "question",
      take: kind === "handoff",
      "read-on": kind === "approval" && !ended && !this.#writing && !this.#endSeen,
      pause: this.#agent && !this.#queue.all_paused,
    };
    for (const [id, visible] of Object.entries(shown)) $(id).hidden = !visible;
    $("outcome").textContent = this.#outcome;
    $("pause").textContent = this.#agent?.paused ? "Resume agent" : "Pause agent";
    $("words-label").textContent = denying ? "Tell the agent why not, if you like" : "Your answer";
    $("send").textContent = denying ? "Deny" : "Send";
    $("send").className = denying ? "no" : "primary";
    const blocked = ended || this.#sending || !this.#live;
    for (const button of [$("deny"), $("reply"), $("take"), ...$("choices").children]) button.disabled = blocked;
    $("send").disabled = blocked || !(denying || $("words").value.trim());
    const couldApprove = !$("approve").disabled;
    $("approve").disabled = blocked || !this.#endSeen;
    if (!couldApprove && !$("approve").disabled) holdTaps(); // a tap that stops a scroll is no answer
  }
}
