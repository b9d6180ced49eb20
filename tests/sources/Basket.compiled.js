// From shop/src/Basket.jsx, by: esbuild src/Basket.jsx --jsx=automatic --jsx-dev
import { jsxDEV } from "react/jsx-dev-runtime";
import { memo } from "react";
function Row({ id }) {
  function remove() {
    return fetch(`/api/items/${id}?token=hush-query`, { headers: { "X-Team": "hush-header" } });
  }
  return /* @__PURE__ */ jsxDEV("button", { onClick: remove, children: [
    "Remove ",
    id
  ] }, void 0, true, {
    fileName: "src/Basket.jsx",
    lineNumber: 7,
    columnNumber: 10
  }, this);
}
const SteadyRow = memo(Row);
export function Basket() {
  return /* @__PURE__ */ jsxDEV("section", { children: /* @__PURE__ */ jsxDEV(SteadyRow, { id: "7" }, void 0, false, {
    fileName: "src/Basket.jsx",
    lineNumber: 14,
    columnNumber: 7
  }, this) }, void 0, false, {
    fileName: "src/Basket.jsx",
    lineNumber: 13,
    columnNumber: 5
  }, this);
}
