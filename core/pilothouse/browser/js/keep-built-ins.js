// Keeps the browser's built-ins on the window under `key`, before the page can put its own in their
// place. The loader, browser/scripts.py, hands them to each later script.

export default (key, names) => {
  if (window[key]) return;
  const kept = { __proto__: null };
  for (const name of names) kept[name] = window[name];

  // Libraries also replace single functions of these, such as `Array.from`.
  for (const name of ["Array", "JSON", "Math", "Object", "Reflect"]) {
    kept[name] = Object.defineProperties(kept[name].bind?.() ?? {}, Object.getOwnPropertyDescriptors(kept[name]));
  }

  // Some give all arrays or all objects a `toJSON`, whose result is passed over here.
  const { stringify } = JSON;
  kept.JSON.stringify = (value, replacer, space) => {
    if (![].toJSON) return stringify(value, replacer, space);
    return stringify(value, function (name, converted) {
      const { toJSON } = this[name] ?? {};
      const item = toJSON && (toJSON === [].toJSON || toJSON === {}.toJSON) ? this[name] : converted;
      return replacer ? replacer.call(this, name, item) : item;
    }, space);
  };
  Object.defineProperty(window, key, { value: kept });
};
