// Keeps a paired device's socket to the hub, for as long as the page is on the screen.

const RETRY_MS = 1000;
const ANSWER_MS = 12000; // longer than the hub lets an order take
const UNCONFIRMED = "The hub did not confirm that. Check the request once the hub is back.";

// Unlike a cookie, this is never sent to another port of the same host.
const STORAGE_KEY = `credential ${location.pathname}`;

export const credential = {
  get: () => localStorage.getItem(STORAGE_KEY),
  set: (value) => localStorage.setItem(STORAGE_KEY, value),
};

const withCredential = (secrets) => (credential.get() ? [`device.${credential.get()}`, ...secrets] : secrets);

export function openSocket(query = "", ...secrets) {
  const url = `${location.origin.replace("http", "ws")}${location.pathname}socket${query}`;
  return new WebSocket(url, ["pilothouse", ...withCredential(secrets)]);
}

// Says whether the hub refuses these secrets. A socket that has failed does not say why.
export async function isRefused(...secrets) {
  const headers = { "Pilothouse-Secrets": withCredential(secrets).join(" ") };
  const reply = await fetch("verify", { headers, signal: AbortSignal.timeout(ANSWER_MS) }).catch(() => null);
  return reply?.status === 401;
}

export class Connection {
  #listener;
  #socket = null;
  #timer; // for the next try, or for the hub's next word
  #answerTimer;
  #beat = 0;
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
    this.#expectWord();
    socket.onopen = () => this.#listener.opened();
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      this.#expectWord();
      if (message.event === "beat") this.#beat = message.at;
      else if (message.event === "done") this.#settle(message);
      else this.#listener[message.event](message);
    };
    socket.onclose = async () => {
      this.#listener.closed("resting");
      const refused = await isRefused();
      if (socket !== this.#socket) return;
      if (!refused) return this.#lose();
      this.stop();
      this.#listener.closed("unpaired");
    };
  }

  stop() {
    this.#wanted = false;
    clearTimeout(this.#timer);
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
    if (!this.tell({ ...order, beat: this.#beat })) return { problem: "The hub cannot be reached, so nothing was sent." };
    this.#answerTimer = setTimeout(() => this.#lose(), ANSWER_MS);
    return new Promise((resolve) => (this.#answer = resolve));
  }

  // A connection may stall without closing.
  #expectWord() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#lose(), ANSWER_MS);
  }

  #settle(result) {
    clearTimeout(this.#answerTimer);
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
