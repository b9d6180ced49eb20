import { memo } from "react";

function Row({ id }) {
  function remove() {
    return fetch(`/api/items/${id}?token=hush-query`, { headers: { "X-Team": "hush-header" } });
  }
  return <button onClick={remove}>Remove {id}</button>;
}
const SteadyRow = memo(Row);

export function Basket() {
  return (
    <section>
      <SteadyRow id="7" />
    </section>
  );
}
