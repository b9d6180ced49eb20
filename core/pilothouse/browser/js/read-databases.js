// Reads this origin's IndexedDB, in the shape of Playwright's state files, as a list of JSON texts: an
// outline, and then pieces of the form [database, store, records].
// A record that would not come back as it was is left out, and counted in `lost`.

import { resultOf } from "./lib/indexeddb.js";

export default async (maxLength) => {
  const MAX_DEPTH = 100;
  const BATCH = 100;
  const PIECE_LENGTH = 2 ** 19;
  const TYPED = {
    Int8Array: "i8", Uint8Array: "ui8", Uint8ClampedArray: "ui8c", Int16Array: "i16",
    Uint16Array: "ui16", Int32Array: "i32", Uint32Array: "ui32", Float32Array: "f32",
    Float64Array: "f64", BigInt64Array: "bi64", BigUint64Array: "bui64",
  };

  const base64 = (bytes) => {
    let text = "";
    for (let at = 0; at < bytes.length; at += 8192)
      text += String.fromCharCode(...bytes.subarray(at, at + 8192));
    return btoa(text);
  };

  const field = (name, whole) => {
    const seen = new Map();
    let plain = true;
    const special = (encoded) => ((plain = false), encoded);
    const encode = (value, depth) => {
      if (value === null) return { v: "null" };
      if (Object.is(value, -0)) return special({ v: "-0" });
      if (value === undefined || (typeof value === "number" && !Number.isFinite(value)))
        return special({ v: String(value) });
      if (typeof value === "bigint") return special({ bi: String(value) });
      if (typeof value !== "object") return value;
      if (seen.has(value)) return special({ ref: seen.get(value) });
      if (depth > MAX_DEPTH) throw new Error("too deeply nested");
      const kind = Object.prototype.toString.call(value).slice(8, -1);
      const list = (tag, items) => {
        seen.set(value, seen.size + 1);
        return [tag, ...items.map((item) => encode(item, depth + 1))];
      };
      if (kind === "Object" && !Object.hasOwn(value, "__proto__"))
        return list("o", Object.entries(value).flat());
      if (kind === "Array" && Object.keys(value).every((key) => /^\d+$/.test(key))) {
        plain &&= Object.keys(value).length === value.length;
        return list("a", [...value]);
      }
      plain = false;
      if (kind === "Map") return list("m", [...value].flat());
      if (kind === "Set") return list("s", [...value]);
      if (kind === "Date" && value.toJSON()) return { d: value.toJSON() };
      if (kind === "RegExp") return { r: { p: value.source, f: value.flags } };
      if (kind === "Error") return { e: { n: value.name, m: value.message, s: value.stack } };
      if (kind === "ArrayBuffer") return { ab: { b: base64(new Uint8Array(value)) } };
      if (!TYPED[kind]) throw new Error(kind);
      const bytes = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
      return { ta: { b: base64(bytes), k: TYPED[kind] } };
    };
    const encoded = encode(whole, 0);
    return plain ? { [name]: whole } : { [`${name}Encoded`]: encoded };
  };

  const path = ({ keyPath }) =>
    Array.isArray(keyPath) ? { keyPathArray: keyPath } : { keyPath: keyPath ?? undefined };

  const lost = [];
  const readStore = async (store, keep) => {
    const indexes = [...store.indexNames]
      .map((each) => store.index(each))
      .map((i) => ({ name: i.name, multiEntry: i.multiEntry, unique: i.unique, ...path(i) }));
    const { name, autoIncrement } = store;
    const outline = { name, records: [], indexes, autoIncrement, ...path(store) };
    const causes = new Set();
    let [total, left, range] = [0, 0, null];
    do {
      const asked = [store.getAllKeys(range, BATCH), store.getAll(range, BATCH)];
      const [keys, values] = await Promise.all(asked.map(resultOf));
      const records = values.flatMap((value, at) => {
        try {
          const key = store.keyPath === null ? field("key", keys[at]) : {};
          return JSON.stringify({ ...key, ...field("value", value) });
        } catch (error) {
          causes.add(error.message);
          return [];
        }
      });
      records.forEach(keep);
      total += values.length;
      left += values.length - records.length;
      range = keys.length === BATCH && IDBKeyRange.lowerBound(keys.at(-1), true);
    } while (range);
    const where = `${store.transaction.db.name}/${name}`;
    if (left) lost.push(`${left} of ${total} records in ${where} (${[...causes].join(", ")})`);
    return outline;
  };

  const databases = [];
  const pieces = [];
  const skipped = [];
  for (const { name } of await indexedDB.databases()) {
    const opening = indexedDB.open(name);
    let deleted = false;
    // An upgrade means that the page has just deleted the database. Do not leave an empty one.
    opening.onupgradeneeded = () => ((deleted = true), opening.transaction.abort());
    let database;
    try {
      database = await resultOf(opening);
      database.onversionchange = () => database.close();
      const names = [...database.objectStoreNames];
      const transaction = names.length && database.transaction(names);
      const [stores, own] = [[], []];
      let length = 0;
      for (const store of names) {
        let piece;
        const keep = (record) => {
          if ((length += record.length) > maxLength) throw new Error("too large");
          if (!piece || piece.length > PIECE_LENGTH)
            own.push((piece = { store: stores.length, records: [], length: 0 }));
          piece.records.push(record);
          piece.length += record.length;
        };
        stores.push(await readStore(transaction.objectStore(store), keep));
      }
      maxLength -= length;
      for (const { store, records } of own)
        pieces.push(`[${databases.length},${store},[${records.join()}]]`);
      databases.push({ name, version: database.version, stores });
    } catch (error) {
      if (deleted) continue;
      lost.push(`the database ${name} (${error.message})`);
      skipped.push(name);
    } finally {
      database?.close();
    }
  }
  return [JSON.stringify({ databases, lost, skipped, pieces: pieces.length }), ...pieces];
};
