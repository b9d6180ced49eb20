// Keeps the socket to the hub. It reconnects, and merges mouse moves that the page cannot keep up
// with.

const HUB_STOPPED = 1012; // its server closes every socket so, and no session outlasts a hub
const ENDED = 4404;
const CROWDED = 4429;
const RETRY_MS = 1000;
const SLOW_RETRY_MS = 5000;
const UNREACHABLE_MS = 10_000;

// Returns this viewer's id. A reload keeps it, and so keeps the helm.
function viewerId() {
  const fresh = crypto.getRandomValues(new Uint32Array(4)).join("-");
  try {
    return (sessionStorage.seat ??= fresh);
  } catch {
    // A framed page may be denied storage, but its entry in the history outlasts a reload too.
    history.replaceState({ seat: history.state?.seat ?? fresh }, "");
    return history.state.seat;
  }
}

export class Connection {
  #url = `${location.origin.replace("http", "ws")}${location.pathname}?seat=${viewerId()}`;
  #socket;
  #listener;
  #unanswered = 0;
  #waiting = null;
  #asked = null; // the order whose answer `ask` waits for
  #outage = null; // "offline" at first, and "unreachable" once that has lasted
  #outageTimer;

  // The listener has a method for each of the hub's events, and `opened` and `closed`.
  constructor(listener) {
    this.#listener = listener;
    this.#beginOutage();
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

  // Sends an order, and resolves to its problem or to null. One order is asked at a time.
  ask(order) {
    if (this.#outage) return Promise.resolve("The connection broke.");
    this.order(order);
    return new Promise((resolve) => (this.#asked = { name: order.order, resolve }));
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

  #answer(problem) {
    this.#asked?.resolve(problem);
    this.#asked = null;
  }

  // A hub that was killed cannot say so, and looks from here like a network that is down.
  #beginOutage() {
    if (this.#outage) return;
    this.#outage = "offline";
    this.#outageTimer = setTimeout(() => this.#listener.closed((this.#outage = "unreachable")), UNREACHABLE_MS);
  }

  #endForGood(why) {
    clearTimeout(this.#outageTimer);
    this.#listener.closed(why);
  }

  #connect() {
    this.#socket = new WebSocket(this.#url);
    this.#socket.onopen = () => {
      clearTimeout(this.#outageTimer);
      this.#outage = null;
      this.#unanswered = 0;
      this.#waiting = null;
      this.#listener.opened();
    };
    this.#socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.event === "done" && --this.#unanswered === 0) this.#flush();
      const isAnswer = message.event === "done" && this.#asked && (message.order ?? this.#asked.name) === this.#asked.name;
      if (isAnswer) this.#answer(message.problem);
      else this.#listener[message.event](message);
    };
    this.#socket.onclose = ({ code }) => this.#closed(code);
  }

  async #closed(code) {
    this.#answer("The connection broke.");
    if (code === ENDED || code === HUB_STOPPED) return this.#endForGood("ended");
    if (code === CROWDED) return this.#endForGood("crowded");
    this.#beginOutage();
    this.#listener.closed(this.#outage, this.#unanswered);
    // A refused socket does not say why, but the page's own address does.
    const signal = AbortSignal.timeout(SLOW_RETRY_MS);
    const reply = await fetch(location.pathname, { method: "HEAD", signal }).catch(() => null);
    if (reply?.status === 404) this.#endForGood("ended");
    else setTimeout(() => this.#connect(), this.#outage === "offline" ? RETRY_MS : SLOW_RETRY_MS);
  }
}
