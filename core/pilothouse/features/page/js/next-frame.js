// Ends once the page has drawn, and has run what it had queued by then.
() =>
  window[Symbol.for("pilothouse.witness")]?.frame?.() ??
  new Promise((done) => requestAnimationFrame(() => setTimeout(done)))
