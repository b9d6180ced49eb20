// Reads React's fibers from the nodes that it rendered into, so no DevTools hook is needed.
// Without `wanted` it lists the components; with it, it describes the one with that id.
// With `traced`, it says where the JSX of `tracedNode`, or of that id or component name, was written.

import { elementsInOrder, shadowOf } from "../../../browser/js/lib/dom.js";
import { isPrivate } from "../../../browser/js/lib/private.js";

export default ({ nextId, wanted, limit, traced }, tracedNode) => {
  const HOST_ROOT = 3;
  const CLASS = 1;
  const MEMO = 14;
  const UNNAMED = { 3: "Root", 9: "Context.Consumer", 10: "Context.Provider", 13: "Suspense" };
  const FUNCTIONS = [0, 11, 15];
  // The others are text, fragments, modes, and wrappers whose child bears the same name.
  const LISTED = [...FUNCTIONS, CLASS, HOST_ROOT, 5, 9, 10, 13, 26, 27];
  const ids = (window[Symbol.for("pilothouse.fibers")] ??= new WeakMap());

  const roots = [];
  const secrets = new Set();
  // React can also render into a document or a shadow root.
  const nodes = elementsInOrder(document).flatMap((each) => (shadowOf(each) ? [each, shadowOf(each)] : [each]));
  for (const each of [document, ...nodes]) {
    const key = Object.keys(each).find((name) => name.startsWith("__reactContainer$"));
    const root = each[key]?.stateNode ?? each._reactRootContainer?._internalRoot;
    if (root?.current) roots.push(root.current);
    if (isPrivate(each)) secrets.add(each.value);
  }

  const typeName = (type) =>
    typeof type === "string" ? type : type && (type.displayName || type.name || typeName(type.render ?? type.type));
  const nameOf = (fiber) => UNNAMED[fiber.tag] ?? (typeName(fiber.elementType) || typeName(fiber.type) || "Anonymous");

  const rows = [];
  const stack = roots.reverse().map((fiber) => ({ fiber, depth: 0, parent: null }));
  while (stack.length && rows.length < limit) {
    let { fiber, depth, parent } = stack.pop();
    if (fiber.sibling) stack.push({ fiber: fiber.sibling, depth, parent });
    if (LISTED.includes(fiber.tag)) {
      // React swaps between two fibers for each component.
      const id = ids.get(fiber) ?? ids.get(fiber.alternate) ?? nextId++;
      ids.set(fiber, id);
      rows.push({ fiber, id, depth: depth++, parent, name: nameOf(fiber), key: fiber.key });
      parent = id;
    }
    if (fiber.child) stack.push({ fiber: fiber.child, depth, parent });
  }

  // React 18 keeps the compiler's note of the place. React 19 keeps only a stack, in which the
  // frame after React's own is in the script as it was served.
  const placeOf = (fiber) => {
    const { fileName, lineNumber, columnNumber } = fiber._debugSource ?? {};
    if (fileName) return { file: fileName, line: lineNumber, column: columnNumber, served: false };
    const frames = String(fiber._debugStack?.stack).split("\n");
    const caller = frames.some((each) => each.includes("UnknownOwner")) ? "" : frames[2];
    const [, file, line, column] = /([a-z][\w+.-]*:\/\/\S+):(\d+):(\d+)\)?$/.exec(caller) ?? [];
    return file ? { file, line: +line, column: +column, served: true } : null;
  };
  const isComponent = (fiber) => [...FUNCTIONS, CLASS].includes(fiber.tag);
  const hintFor = (fiber, direct) => {
    // The element of a memo() belongs to a wrapper fiber.
    const place = placeOf(fiber) ?? (fiber.return?.tag === MEMO ? placeOf(fiber.return) : null);
    const owner = fiber._debugOwner?.tag === undefined ? null : nameOf(fiber._debugOwner);
    return { name: nameOf(fiber), isComponent: isComponent(fiber), owner, direct, place };
  };
  const aroundNode = (node) => {
    const fiberOf = (each) => each[Object.keys(each).find((name) => name.startsWith("__reactFiber$"))];
    let holder = node;
    while (holder && !fiberOf(holder)) holder = holder.parentNode ?? holder.host;
    const seen = holder ? [hintFor(fiberOf(holder), holder === node)] : [];
    for (let fiber = holder && fiberOf(holder).return; fiber && seen.length < 4; fiber = fiber.return) {
      if (isComponent(fiber)) seen.push(hintFor(fiber, false));
    }
    return seen;
  };
  // What a component returns lies in its definition, and its own element is where it is used.
  const ofComponent = ({ fiber }) => {
    const owner = fiber.child?._debugOwner;
    const inside = owner && (owner === fiber || owner === fiber.alternate);
    return [...(inside ? [hintFor(fiber.child, true)] : []), hintFor(fiber, true)];
  };
  if (traced) {
    const byId = rows.filter(({ id }) => id === traced.id);
    const byName = rows.filter(({ fiber, name }) => isComponent(fiber) && name === traced.name).slice(0, 100);
    const hints = [...(tracedNode ? aroundNode(tracedNode) : []), ...[...byId, ...byName].flatMap(ofComponent)];
    return { nextId, mounted: byId.length > 0, rendered: rows.length > 0, sightings: hints };
  }
  if (wanted === null) {
    return { nextId, cut: stack.length > 0, rows: rows.map(({ fiber, ...row }) => row) };
  }
  const found = rows.find(({ id }) => id === wanted);
  if (!found) return { nextId };

  // A long text is left out whole, since a cut could split a secret. No getter is called.
  const plain = (value, depth = 0) => {
    if (typeof value === "string") {
      if (value && secrets.has(value)) return "[REDACTED]";
      return value.length > 1000 ? `(${value.length} characters)` : value;
    }
    if (typeof value === "function") return `(function ${value.name})`;
    if (value === null || typeof value === "boolean" || Number.isFinite(value)) return value;
    if (typeof value !== "object" || value instanceof Date) return `(${String(value)})`;
    if (value instanceof Node) return `(DOM ${value.nodeName.toLowerCase()})`;
    if (value.$$typeof && value.props) return `<${typeName(value.type) || "…"} />`;
    if (depth > 3) return "(…)";
    if (value instanceof Map || value instanceof Set) value = [...value];
    const members = Object.entries(Object.getOwnPropertyDescriptors(value)).filter(([, each]) => each.enumerable);
    const shown = members.slice(0, 20).map(([key, each]) => [key, each.get ? "(getter)" : plain(each.value, depth + 1)]);
    if (members.length > 20) shown.push(["…", `(${members.length - 20} more)`]);
    return Array.isArray(value) ? shown.map(([, each]) => each) : Object.fromEntries(shown);
  };

  // A production build does not name its hooks, so they are told by what they store.
  const describe = ({ queue, memoizedState: value }) => {
    if (queue) return { kind: "State", value: plain(value) };
    if (value?.create && "deps" in value) return { kind: "Effect", value: plain(value.deps) };
    if (Array.isArray(value) && value.length === 2) return { kind: "Memo", value: plain(value[0]) };
    if (value && Object.keys(value).join() === "current") return { kind: "Ref", value: plain(value.current) };
    return { kind: "Other", value: plain(value) };
  };
  const { fiber, name, key } = found;
  const hooks = [];
  for (let hook = FUNCTIONS.includes(fiber.tag) && fiber.memoizedState; hook; hook = hook.next) {
    hooks.push(describe(hook));
  }
  const place = fiber._debugSource;
  const component = {
    name,
    key,
    props: plain(fiber.memoizedProps),
    state: fiber.tag === CLASS ? plain(fiber.memoizedState) : null,
    hooks,
    source: place ? [place.fileName, place.lineNumber, place.columnNumber ?? null] : null,
  };
  return { nextId, component };
};
