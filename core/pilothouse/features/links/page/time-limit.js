// Warns that a managed session is about to reach its time limit.

import { byId } from "./panels.js";

const WARNING_SECONDS = 120;

export class TimeLimit {
  reached = false; // known once it has stopped
  #endsAt = Infinity;
  #timer;

  start(seconds) {
    clearInterval(this.#timer);
    this.#endsAt = Date.now() + seconds * 1000;
    this.#timer = setInterval(() => this.#show(), 1000);
    this.#show();
  }

  stop() {
    clearInterval(this.#timer);
    this.reached = this.#secondsLeft <= 1; // the limit took a moment to get here
    byId("time-limit").hidden = true;
  }

  get #secondsLeft() {
    return (this.#endsAt - Date.now()) / 1000;
  }

  // In coarse steps, since a screen reader speaks each change.
  #show() {
    const [left, line] = [this.#secondsLeft, byId("time-limit")];
    const time = left > 60 ? "2 minutes" : left > 30 ? "a minute" : left > 10 ? "30 seconds" : "10 seconds";
    const text = `This session reaches its time limit and ends in less than ${time}.`;
    if (line.textContent !== text) line.textContent = text;
    line.hidden = left > WARNING_SECONDS || left < 0;
  }
}
