// A back office with one tab for each task, made of widget libraries as their guides use them.

import { Tabs } from "antd";
import { createRoot } from "react-dom/client";

import { Notice } from "./notice.jsx";
import { Order } from "./order.jsx";
import { Rounds } from "./rounds.jsx";
import { Stock } from "./stock.jsx";

const tabs = [
  { key: "home", label: "Overview", children: <p>Choose a task above.</p> },
  { key: "order", label: "New order", children: <Order /> },
  { key: "stock", label: "Stock", children: <Stock /> },
  { key: "notice", label: "Notice", children: <Notice /> },
  { key: "rounds", label: "Rounds", children: <Rounds /> },
];

createRoot(document.getElementById("root")).render(
  <main>
    <h1>Chandlery back office</h1>
    <Tabs items={tabs} />
  </main>,
);
