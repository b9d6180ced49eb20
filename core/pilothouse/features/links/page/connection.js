// Keeps the socket to the hub. It reconnects, and merges mouse moves that the page cannot keep up
// with.

const ENDED = 4404;
const CROWDED = 4429;
const RETRY_MS = 1000;

// Returns this viewer's id. A reload keeps it, and so keeps the helm. A framed page may be denied storage.
function viewerId() {
  const fresh = crypto.getRandomValues(new Uint32Array(4)).join("-");
  try {
    return (sessionStorage.seat ??= fresh);
  } catch {
    return fresh;
  }
}

export class Connection {
  #url = `${location.origin.replace("http", "ws")}${location.pathname}?seat=${viewerId()}`;
  #socket;
  #listener;
  #unanswered = 0;
  #waiting = null;

  // The listener has a method for each of the hub's events, and `opened` and `closed`.
  constructor(listener) {
    this.#listener = listener;
    this.#connect();
  }

  // Sends an order without counting it as unanswered, as `look` and `shown` need.
  tell(order) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(order));
  }

  order(order) {
    this.#flush();
    this.#unanswered++;
    this.tell(order);
  }

  steer(gesture) {
    if (gesture.kind !== "wheel" && gesture.action !== "move") {
      return this.order({ order: "steer", gesture });
    }
    if (this.#waiting?.kind !== gesture.kind) this.#flush();
    if (this.#waiting?.kind === "wheel") {
      gesture = { ...gesture, dx: gesture.dx + this.#waiting.dx, dy: gesture.dy + this.#waiting.dy };
    }
    this.#waiting = gesture;
    if (!this.#unanswered) this.#flush();
  }

  #flush() {
    const gesture = this.#waiting;
    this.#waiting = null;
    if (gesture) this.order({ order: "steer", gesture });
  }

  #connect() {
    this.#socket = new WebSocket(this.#url);
    this.#socket.onopen = () => {
      this.#unanswered = 0;
      this.#waiting = null;
      this.#listener.opened();
    };
    this.#socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.event === "done" && --this.#unanswered === 0) this.#flush();
      this.#listener[message.event](message);
    };
    this.#socket.onclose = ({ code }) => this.#closed(code);
  }

  async #closed(code) {
    if (code === ENDED) return this.#listener.closed("ended");
    if (code === CROWDED) return this.#listener.closed("crowded");
    this.#listener.closed("offline", this.#unanswered);
    // A refused socket does not say why, but the page's own address does.
    const reply = await fetch(location.pathname, { method: "HEAD" }).catch(() => null);
    if (reply?.status === 404) this.#listener.closed("ended");
    else setTimeout(() => this.#connect(), RETRY_MS);
  }
}
