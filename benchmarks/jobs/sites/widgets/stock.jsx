// An editable ag-grid.

import { AllCommunityModule, ModuleRegistry, createGrid } from "ag-grid-community";
import { Button } from "antd";
import { useEffect, useRef } from "react";

import { save } from "./save.js";

ModuleRegistry.registerModules([AllCommunityModule]);

const parts = ["Brass", "Bronze", "Nylon", "Steel", "Teak"]
  .flatMap((stuff) => ["block", "cleat", "hinge", "hook", "ring"].map((kind) => `${stuff} ${kind}`))
  .map((part, index) => ({ part, short: 11 + 7 * index, order: 0 }));

const columnDefs = [
  { field: "part" },
  { field: "short", headerName: "Short by" },
  { field: "order", headerName: "To order", editable: true, valueFormatter: (cell) => `${cell.value} pcs` },
];

export function Stock() {
  const holder = useRef();
  useEffect(() => {
    createGrid(holder.current, { columnDefs, rowData: parts, domLayout: "autoHeight" });
  }, []);

  function saveOrders() {
    const wanted = parts.filter((each) => each.order);
    const orders = Object.fromEntries(wanted.map((each) => [each.part, each.order]));
    save("stock", orders, `${wanted.length} parts were reordered.`);
  }

  return (
    <>
      <div ref={holder} />
      <Button onClick={saveOrders}>Reorder</Button>
    </>
  );
}
