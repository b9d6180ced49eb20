// Reads a document's localStorage and sessionStorage. The text is left out if its digest is
// `known`.

export default (known) => {
  let text;
  try {
    const items = (storage) =>
      Array.from({ length: storage.length }, (_, at) => Storage.prototype.key.call(storage, at))
        .sort()
        .map((name) => ({ name, value: Storage.prototype.getItem.call(storage, name) }));
    const [local, session] = [localStorage, sessionStorage].map(items);
    text = JSON.stringify({ origin, localStorage: local, sessionStorage: session });
  } catch {
    return null; // a sandboxed document has neither
  }
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 16777619);
  const digest = `${text.length}:${hash}`;
  return { digest, text: digest === known ? null : text };
};
