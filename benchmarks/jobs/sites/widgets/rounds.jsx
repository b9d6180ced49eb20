// A SortableJS list, with Shoelace's controls.

import "@shoelace-style/shoelace/dist/components/checkbox/checkbox.js";
import "@shoelace-style/shoelace/dist/components/textarea/textarea.js";
import { useEffect, useRef } from "react";
import Sortable from "sortablejs";

import { save } from "./save.js";

const STOPS = ["Fuel dock", "North pier", "Boat yard", "Ferry ramp", "Lifeboat shed"];

export function Rounds() {
  const [list, driver, van, chilled, note] = [useRef(), useRef(), useRef(), useRef(), useRef()];
  useEffect(() => {
    Sortable.create(list.current, { animation: 150 });
  }, []);

  function saveRound() {
    const round = {
      stops: [...list.current.children].map((stop) => stop.textContent),
      driver: driver.current.value,
      van: van.current.value,
      chilled: chilled.current.checked,
      note: note.current.value,
    };
    save("round", round, `The round starts at ${round.stops[0]}.`);
  }

  return (
    <>
      <h2>Stops, in order</h2>
      <ol ref={list} className="rounds">
        {STOPS.map((stop) => (
          <li key={stop}>{stop}</li>
        ))}
      </ol>
      <sl-input ref={driver} label="Driver" />
      <sl-select ref={van} label="Van">
        <sl-option value="small">Small van</sl-option>
        <sl-option value="long">Long van</sl-option>
      </sl-select>
      <sl-checkbox ref={chilled}>Chilled goods</sl-checkbox>
      <sl-textarea ref={note} label="Note" rows="2" />
      <sl-button onClick={saveRound}>Save round</sl-button>
    </>
  );
}
