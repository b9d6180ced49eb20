// Keeps WebSocket, WebTransport and WebRTC from blocked hosts. Run again, it takes a newer list.
// It shares its world with the page, so it uses only the built-ins that it took before the page ran,
// reads each argument once, and leaves no way to the constructors that it wraps.

export default function filter(realm, name, key, version, rules, dropsSpeculation) {
  "use strict"; // or a function of the page could read the key from its caller
  if (name in realm) return realm[name](key, version, rules);
  const { URL, RegExp, Proxy, DOMException, Reflect, console, document } = realm;
  const { apply, construct, defineProperty, getOwnPropertyDescriptor } = Reflect;
  const method = (fn) => (self, ...args) => apply(fn, self, args);
  const getter = (part) => method(getOwnPropertyDescriptor(URL.prototype, part).get);
  const [protocol, hostname, port, href] = ["protocol", "hostname", "port", "href"].map(getter);
  const exec = method(RegExp.prototype.exec);
  const logError = console.error;

  defineProperty(realm, name, {
    value(givenKey, newVersion, newRules) {
      hasTransport ||= wrapConstructor("WebTransport", connect);
      if (givenKey !== key || newVersion < version) return;
      version = newVersion;
      rules = newRules;
    },
  });

  const blocks = (url) => {
    const secure = protocol(url) === "wss:" || protocol(url) === "https:";
    const host = `${hostname(url)}:${port(url) || (secure ? 443 : 80)}`;
    for (let i = 0; i < rules.length; i++) {
      if (!exec(new RegExp(rules[i][0]), `${secure ? "https" : "http"}://${host}`)) continue;
      if (rules[i][1]) logError(`Pilothouse stopped a connection to ${host}, which is out of bounds.`);
      return rules[i][1];
    }
    return false;
  };
  const refusal = () => new DOMException("Pilothouse does not allow this connection.", "SecurityError");

  const wrapConstructor = (kind, make) => {
    const original = realm[kind];
    if (!original) return false;
    realm[kind] = original.prototype.constructor = new Proxy(original, { __proto__: null, construct: make });
    return true;
  };

  const connect = (original, args, target) => {
    if (!args.length) return construct(original, args, target);
    let url;
    try {
      const base = document?.baseURI ?? `${realm.location}`;
      url = new URL(`${args[0]}`, base);
    } catch {
      throw new DOMException("The URL is invalid.", "SyntaxError");
    }
    // Nothing can connect to port 0, so the page sees an ordinary failure.
    args[0] = blocks(url) ? `${protocol(url)}//${hostname(url)}:0/stopped-by-pilothouse` : href(url);
    return construct(original, args, target);
  };
  wrapConstructor("WebSocket", connect);
  wrapConstructor("WebSocketStream", connect);
  let hasTransport = wrapConstructor("WebTransport", connect); // a worker may get it later

  // Only the request for its script holds a shared worker back until it has been given this filter.
  wrapConstructor("SharedWorker", (original, args, target) => {
    if (rules.length && args.length) {
      const trusted = realm.trustedTypes?.isScriptURL(args[0]);
      if (!trusted) args[0] = `${args[0]}`;
      if (exec(/^(blob|data):/, protocol(new URL(args[0], "http://relative.invalid")))) {
        logError("Pilothouse stopped a shared worker with no script file, whose connections it cannot check.");
        throw refusal();
      }
    }
    return construct(original, args, target);
  });

  // What speculation rules load is hidden from CDP, and only a browser's launch can turn them off.
  if (dropsSpeculation && document) {
    const drop = () => {
      if (rules.length) for (const each of document.querySelectorAll("script[type=speculationrules i]")) each.remove();
    };
    new realm.MutationObserver(drop).observe(document, { childList: true, subtree: true });
    drop();
  }

  // In an attached browser, nothing else reaches an empty popup before its opener does.
  if (document) {
    realm.open = new Proxy(realm.open, {
      __proto__: null,
      apply(original, self, args) {
        const popup = apply(original, self, args);
        try {
          if (!getOwnPropertyDescriptor(popup, name)) filter(popup, name, key, version, rules, dropsSpeculation);
        } catch {
          // There is no popup, or it is another site's.
        }
        return popup;
      },
    });
  }

  const peers = realm.RTCPeerConnection?.prototype;
  if (!peers) return;
  const [getConfiguration, close] = [peers.getConfiguration, peers.close].map(method);
  const blocksPeer = (host, port) => {
    const place = `${exec(/^[^[].*:|^:/, host) ? `[${host}]` : host}:${port}`;
    return blocks(new URL(`https://${place}`)) || blocks(new URL(`http://${place}`));
  };

  // With no pool, nothing is sent before the servers have been read back as the browser took them.
  const withoutPool = (settings) => ({ __proto__: settings ?? null, iceCandidatePoolSize: 0 });
  const checkServers = (peer) => {
    const servers = getConfiguration(peer).iceServers;
    for (let i = 0; i < servers.length; i++) {
      for (let j = 0; j < servers[i].urls.length; j++) {
        const parts = exec(/^[a-z]+?(s?):(\[.*\]|[^:?]*)(?::(\d+))?/i, servers[i].urls[j]);
        if (!blocksPeer(parts[2], parts[3] ?? (parts[1] ? 5349 : 3478))) continue;
        close(peer);
        throw refusal();
      }
    }
    return peer;
  };
  wrapConstructor("RTCPeerConnection", (original, args, target) =>
    checkServers(construct(original, [withoutPool(args[0])], target)),
  );
  if (realm.webkitRTCPeerConnection) realm.webkitRTCPeerConnection = realm.RTCPeerConnection;

  const wrapMethod = (kind, call) => {
    peers[kind] = new Proxy(peers[kind], { __proto__: null, apply: call });
  };
  wrapMethod("setConfiguration", (original, peer, args) => {
    apply(original, peer, [withoutPool(args[0])]);
    checkServers(peer);
  });

  const checkCandidates = (text) => {
    const candidate = /candidate:\S*\s+\S+\s+\S+\s+\S+\s+(\S+)\s+(\d+)/gi;
    for (let found; (found = exec(candidate, text)); ) if (blocksPeer(found[1], found[2])) throw refusal();
    return text;
  };
  wrapMethod("setRemoteDescription", async (original, peer, args) => {
    if (args[0]) args[0] = { type: args[0].type, sdp: checkCandidates(`${args[0].sdp ?? ""}`) };
    return apply(original, peer, args);
  });
  wrapMethod("addIceCandidate", async (original, peer, args) => {
    if (args[0]) {
      const { candidate, sdpMid, sdpMLineIndex, usernameFragment } = args[0];
      args[0] = { candidate: checkCandidates(`${candidate ?? ""}`), sdpMid, sdpMLineIndex, usernameFragment };
    }
    return apply(original, peer, args);
  });
}
