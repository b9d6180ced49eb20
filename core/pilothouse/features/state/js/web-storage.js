// Reads, sets or clears localStorage or sessionStorage, and returns what it then holds.

export default ([area, action, key, value]) => {
  try {
    const storage = window[`${area}Storage`];
    // Through the prototype, since an item may be called "key" or "clear".
    const call = (method, ...values) => Storage.prototype[method].apply(storage, values);
    if (action === "set") call("setItem", key, value);
    if (action === "clear") call("clear");
    const names = Array.from({ length: storage.length }, (_, index) => call("key", index));
    return { items: names.map((name) => ({ name, value: call("getItem", name) })) };
  } catch (error) {
    return { items: [], problem: error.name };
  }
};
