// Rebuilds databases of this origin from the shape of Playwright's state files. Each method takes
// JSON text, and gives the cause if it failed.

import { resultOf } from "./lib/indexeddb.js";

export default () => {
  const TYPED = {
    i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array,
    i32: Int32Array, ui32: Uint32Array, f32: Float32Array, f64: Float64Array, bi64: BigInt64Array,
    bui64: BigUint64Array,
  };
  const WORDS = { null: null, NaN: NaN, Infinity: Infinity, "-Infinity": -Infinity, "-0": -0 };
  const EMPTY = { a: () => [], o: () => ({}), m: () => new Map(), s: () => new Set() };

  const buffer = (base64) => {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    return bytes.buffer;
  };

  const decode = (value, seen) => {
    if (typeof value !== "object" || value === null) return value;
    // A container is [tag, ...items], and in the files of older Playwrights {tag: items, id}.
    const listed = Array.isArray(value);
    const tag = listed ? value[0] : Object.keys(EMPTY).find((each) => each in value);
    if (tag) {
      const paired = tag === "o" || tag === "m";
      const whole = EMPTY[tag]();
      seen.set(listed ? seen.size + 1 : value.id, whole);
      let items = listed ? value.slice(1) : value[tag];
      if (paired && !listed) items = items.flatMap(({ k, v }) => [k, v]);
      for (let at = 0; at < items.length; ) {
        const item = decode(items[at++], seen);
        if (tag === "a") whole.push(item);
        else if (tag === "s") whole.add(item);
        else if (tag === "m") whole.set(item, decode(items[at++], seen));
        else whole[item] = decode(items[at++], seen);
      }
      return whole;
    }
    if ("ref" in value) return seen.get(value.ref);
    if ("v" in value) return WORDS[value.v];
    if ("d" in value) return new Date(value.d);
    if ("bi" in value) return BigInt(value.bi);
    if ("r" in value) return new RegExp(value.r.p, value.r.f);
    if ("ta" in value) return new TYPED[value.ta.k](buffer(value.ta.b));
    if ("ab" in value) return buffer(value.ab.b);
    if ("e" in value)
      return Object.assign(new Error(value.e.m), { name: value.e.n, stack: value.e.s });
    return value;
  };
  const field = (record, name) =>
    name in record ? record[name] : decode(record[`${name}Encoded`], new Map());

  const method = (work) => (text) => work(JSON.parse(text)).then(() => "", (error) => error.name);

  let database;
  return {
    create: method(async ({ name, version, stores }) => {
      await resultOf(indexedDB.deleteDatabase(name));
      const opening = indexedDB.open(name, version);
      opening.onupgradeneeded = () => {
        for (const { name, autoIncrement, keyPath, keyPathArray, indexes = [] } of stores) {
          const settings = { autoIncrement, keyPath: keyPathArray ?? keyPath };
          const store = opening.result.createObjectStore(name, settings);
          for (const { name, keyPath, keyPathArray, unique, multiEntry } of indexes)
            store.createIndex(name, keyPathArray ?? keyPath, { unique, multiEntry });
        }
      };
      database = await resultOf(opening);
      database.onversionchange = () => database.close();
    }),
    add: method(async ([name, records]) => {
      const transaction = database.transaction(name, "readwrite");
      const store = transaction.objectStore(name);
      for (const record of records) store.add(field(record, "value"), field(record, "key"));
      await new Promise((resolve, reject) => {
        transaction.oncomplete = resolve;
        transaction.onabort = () => reject(transaction.error);
      });
    }),
    remove: method((name) => resultOf(indexedDB.deleteDatabase(name))),
  };
};
