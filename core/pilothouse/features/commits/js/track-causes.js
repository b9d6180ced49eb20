// Tells the hub what has caused each write of a page or a worker, and lets it hold what CDP must
// not pause: the messages of WebSockets, and large bodies, which CDP would copy to the hub.
//
// A cause is the moment at which a chain of work began: an input event, or else the task that set
// its first timer. It is passed on through timers and through the answers to requests. So a send
// that waits ten seconds for an undo is put down to its click, and a heartbeat to the page's load.

import { followPresses } from "./follow-presses.js";

export const CAUSES = Symbol.for("pilothouse.causes");

const LONGEST_TEXT = 1000000;
const LARGE_BODY = 8000000;
const SHORTEST_TICK = 20; // libraries use shorter timers to go on with the same work
const MICROTASKS = 30; // how far a cause reaches into the promises that its task settles

const sizeOf = (body) =>
  body instanceof FormData
    ? [...body.values()].reduce((sum, each) => sum + sizeOf(each), 0)
    : (body?.byteLength ?? body?.size ?? (typeof body === "string" ? body.length : 0));

// Stands for a large body in a prompt. `number` keeps the parts of one upload from looking alike.
function summaryOf(body, number) {
  const shown = (value) => (typeof value === "string" ? value.slice(0, 1000) : `${value.name ? `the file ${value.name}` : "data"}, ${sizeOf(value)} bytes`);
  if (typeof body === "string") return body.slice(0, LONGEST_TEXT);
  const fields = body instanceof FormData ? [...body].map(([name, value]) => [name, shown(value)]) : [["body", shown(body)]];
  return JSON.stringify({ ...Object.fromEntries(fields), upload: number });
}

export default (realm, binding) => {
  if (realm[CAUSES]) return realm[CAUSES].connect(binding);
  const { apply } = Reflect;
  const { stringify } = JSON;
  const now = performance.now.bind(performance);
  const { timeOrigin } = performance;
  const wrap = (owner, name, call) => {
    if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply: call });
  };

  let current = null;
  let turn = 0;
  const enter = async (cause) => {
    const mine = ++turn;
    current = cause;
    for (let left = MICROTASKS; left && turn === mine; left--) await 0;
    if (turn === mine) current = null;
  };
  const INPUT = /^(click|dblclick|key|pointer(up|down)|mouse(up|down)|touch|input|beforeinput|change|submit|paste|drop|dragend)/;
  const causeNow = () => {
    const event = realm.event;
    if (event?.isTrusted && INPUT.test(event.type)) return { at: event.timeStamp, by: "input" };
    return current ?? { at: now(), by: "unknown" };
  };

  const questions = new Map();
  let asked = 0;
  const tell = (message) => realm[binding](stringify({ __proto__: null, ...message }));
  // A worker's binding returns nothing, and the hub calls `answer` instead.
  const ask = (message) =>
    new Promise((done) => {
      const id = ++asked;
      if (realm.document) return tell(message).then(done, () => done("drop"));
      questions.set(id, done);
      tell({ ...message, id });
    });
  Object.defineProperty(realm, CAUSES, {
    value: {
      connect: (name) => void (binding = name),
      answer: (id, verdict) => void (questions.get(id)?.(verdict), questions.delete(id)),
    },
  });
  const reportPressed = realm.top === realm ? followPresses(realm, (control) => binding && tell({ kind: "pressed", control }).catch(() => {})) : null;
  const describe = (cause) => {
    const wasIdle = cause.ticks > (cause.sends ?? 0) + 1;
    cause.sends = (cause.sends ?? 0) + 1;
    return { by: cause.by, age: (now() - cause.at) / 1000, document_age: realm.document ? now() / 1000 : null, time_origin: timeOrigin, was_idle: wasIdle };
  };
  const announce = (cause, method, url, body, blocks = false) => {
    try {
      method = `${method ?? "GET"}`.toUpperCase();
      if (!binding || /^(GET|HEAD|OPTIONS)$/.test(method)) return;
      const text = typeof body === "string" ? body.slice(0, 2000) : "";
      tell({ kind: "request", method, url: absolute(url), text, blocks, ...describe(cause) })?.catch(() => {});
      if (blocks) reportPressed?.();
    } catch {
      // The request is judged without its cause.
    }
  };

  // Acts on a verdict. `deliver` says whether it could still send.
  const obey = (verdict, deliver) => {
    if (verdict === "send") deliver();
    else if (verdict.startsWith("release ")) tell({ kind: "released", key: verdict, left: deliver() })?.catch(() => {});
  };
  const isLarge = (body) => binding && sizeOf(body) > LARGE_BODY;
  const absolute = (url) => new URL(url, realm.document?.baseURI ?? realm.location.href).href.split("#")[0];
  const askAboutLarge = (cause, method, url, body) =>
    ask({ kind: "message", method: `${method}`.toUpperCase(), url: absolute(url), text: summaryOf(body, asked), ...describe(cause) });

  for (const name of ["setTimeout", "setInterval"]) {
    wrap(realm, name, (start, self, [handler, ...rest]) => {
      if (typeof handler !== "function") return apply(start, self, [handler, ...rest]);
      // A loop that has ticked without sending has now found something to send.
      const { at, by, ticks = 0, sends = 0 } = causeNow();
      const cause = { at, by: by === "unknown" ? "timer" : by, ticks, sends };
      const run = function (...args) {
        if (rest[0] >= SHORTEST_TICK) cause.ticks++;
        enter(cause);
        return apply(handler, this, args);
      };
      return apply(start, self, [run, ...rest]);
    });
  }
  const continuing = (cause, promise) => promise.finally(() => void enter(cause));
  wrap(realm, "fetch", (send, self, args) => {
    const [resource, options] = args;
    const cause = causeNow();
    if (isLarge(options?.body)) {
      const judged = askAboutLarge(cause, options.method ?? resource.method, resource.url ?? resource, options.body).then((verdict) => {
        let answer = null;
        obey(verdict, () => ((answer = apply(send, self, args)), !options.signal?.aborted));
        return answer ?? Promise.reject(new TypeError("Failed to fetch"));
      });
      return continuing(cause, judged);
    }
    announce(cause, options?.method ?? resource?.method, resource?.url ?? resource, options?.body);
    return continuing(cause, apply(send, self, args));
  });
  for (const name of ["json", "text"]) {
    wrap(realm.Response?.prototype, name, (read, self, args) => continuing(causeNow(), apply(read, self, args)));
  }
  wrap(realm.Navigator?.prototype, "sendBeacon", (send, self, args) => {
    announce(causeNow(), "POST", args[0], args[1]);
    return apply(send, self, args);
  });
  const opened = new WeakMap();
  wrap(realm.XMLHttpRequest?.prototype, "open", (open, request, args) => {
    if (!opened.has(request)) {
      for (const type of ["readystatechange", "load", "loadend"]) {
        request.addEventListener(type, () => request.readyState === 4 && enter(opened.get(request).cause), true);
      }
    }
    opened.set(request, { args, open });
    return apply(open, request, args);
  });
  wrap(realm.XMLHttpRequest?.prototype, "abort", (abort, request, args) => {
    Object.assign(opened.get(request) ?? {}, { isAborted: true });
    return apply(abort, request, args);
  });
  wrap(realm.XMLHttpRequest?.prototype, "send", (send, request, args) => {
    const known = opened.get(request);
    if (!known) return apply(send, request, args);
    const [method, url, ...rest] = known.args;
    const blocks = rest.length > 0 && !rest[0];
    known.cause = causeNow();
    if (blocks || !isLarge(args[0])) {
      announce(known.cause, method, url, args[0], blocks && !!realm.document);
      return apply(send, request, args);
    }
    const deliver = (body) => opened.get(request) === known && !known.isAborted && (apply(send, request, [body]), true);
    askAboutLarge(known.cause, method, url, args[0]).then((verdict) => {
      if (verdict !== "drop") return obey(verdict, () => deliver(args[0]));
      if (opened.get(request) === known) apply(known.open, request, [method, "http://0.0.0.0:0/"]);
      deliver(null); // which fails there, as the page must learn
    });
  });

  // Messages leave in their order, so those behind a held one wait. Only a keep-alive goes first.
  const queues = new WeakMap();
  const inOrder = (socket, work) => {
    const last = (queues.get(socket) ?? Promise.resolve()).then(work).catch(() => {});
    queues.set(socket, last);
    last.then(() => queues.get(socket) === last && queues.delete(socket));
  };
  const copyOf = (data) => {
    if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
    if (data?.byteLength !== undefined) return data.slice(0);
    return data?.[Symbol.toStringTag] === "Blob" || data instanceof Blob ? data : `${data}`;
  };
  const textOf = (data) => (typeof data === "string" ? data : (data.text?.() ?? new TextDecoder().decode(data)));
  wrap(realm.WebSocket?.prototype, "send", (send, socket, args) => {
    if (!binding || !args.length || socket.readyState !== 1) return apply(send, socket, args);
    const [data, cause] = [copyOf(args[0]), describe(causeNow())];
    const deliver = () => socket.readyState === 1 && (apply(send, socket, [data]), true);
    const question = (text) => ask({ kind: "message", url: socket.url, text: text.slice(0, LONGEST_TEXT), ...cause });
    const text = textOf(data);
    const verdict = typeof text === "string" ? question(text) : text.then(question);
    verdict.then((answer) => answer === "first" && deliver());
    inOrder(socket, async () => obey(await verdict, deliver));
  });
  wrap(realm.WebSocket?.prototype, "close", (close, socket, args) =>
    queues.has(socket) ? inOrder(socket, () => apply(close, socket, args)) : apply(close, socket, args),
  );

  if (realm.SharedWorker) {
    realm.SharedWorker = new Proxy(realm.SharedWorker, {
      construct(original, args, target) {
        if (binding) tell({ kind: "worker" }).catch(() => {});
        return Reflect.construct(original, args, target);
      },
    });
  }
};
