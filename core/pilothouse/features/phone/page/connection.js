// Keeps a paired device's socket to the hub, for as long as the page is on the screen.

const NOT_PAIRED = 4401;
const RETRY_MS = 1000;
const ANSWER_MS = 8000;
const UNCONFIRMED = "The hub did not confirm that. Check the request once the hub is back.";

// Unlike a cookie, this is never sent to another port of the same host.
const STORAGE_KEY = `credential ${location.pathname}`;

export const credential = {
  get: () => localStorage.getItem(STORAGE_KEY),
  set: (value) => localStorage.setItem(STORAGE_KEY, value),
};

export function openSocket(query = "", ...secrets) {
  const url = `${location.origin.replace("http", "ws")}${location.pathname}socket${query}`;
  const device = credential.get() ? [`device.${credential.get()}`] : [];
  return new WebSocket(url, ["pilothouse", ...device, ...secrets]);
}

export class Connection {
  #listener;
  #socket = null;
  #timer;
  #answer = null; // resolves the order that is on its way
  #wanted = false;

  // The listener has a method for each of the hub's events, and `opened` and `closed`.
  constructor(listener) {
    this.#listener = listener;
    // A phone cuts off a page in the background without a word, so the socket is not kept there.
    document.addEventListener("visibilitychange", () => this.#wanted && this.start());
  }

  start() {
    this.stop();
    this.#wanted = true;
    if (document.hidden) return;
    const socket = (this.#socket = openSocket());
    this.#timer = setTimeout(() => this.#lose(), ANSWER_MS);
    socket.onopen = () => {
      clearTimeout(this.#timer);
      this.#listener.opened();
    };
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.event === "done") this.#settle(message);
      else this.#listener[message.event](message);
    };
    socket.onclose = ({ code }) => {
      if (code !== NOT_PAIRED) return this.#lose();
      this.stop();
      this.#listener.closed("unpaired");
    };
  }

  stop() {
    this.#wanted = false;
    if (this.#socket) {
      this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
      this.#socket.close();
      this.#socket = null;
      this.#listener.closed("resting");
    }
    this.#settle({ problem: UNCONFIRMED });
  }

  tell(order) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(JSON.stringify(order));
    return true;
  }

  // Sends an order and gives the hub's answer. An order is never kept or sent again.
  async order(order) {
    if (this.#answer) return { problem: "The hub has yet to confirm the last answer." };
    if (!this.tell(order)) return { problem: "The hub cannot be reached, so nothing was sent." };
    this.#timer = setTimeout(() => this.#lose(), ANSWER_MS);
    return new Promise((resolve) => (this.#answer = resolve));
  }

  #settle(result) {
    clearTimeout(this.#timer);
    this.#answer?.(result);
    this.#answer = null;
  }

  #lose() {
    this.stop();
    this.#wanted = true;
    this.#timer = setTimeout(() => this.start(), RETRY_MS);
    this.#listener.closed("offline");
  }
}
