// Pairs this device with the code from a console's QR code.

import { credential, isRefused, openSocket } from "./connection.js";
import { $, showMessage, showScreen } from "./elements.js";

const NO_SOCKET = "The connection to the hub failed. Check that the proxy passes WebSockets on.";

function likelyName() {
  const kind = navigator.userAgent.match(/iPhone|iPad|Android/)?.[0];
  return kind === "Android" ? "Android phone" : (kind ?? "Browser");
}

// Asks for the device's name, and calls `onPaired` once the operator has confirmed it.
export function pair(code, onPaired) {
  const advice = credential.get() ? "Any earlier pairing of this browser still holds." : "Make a new code in the console.";
  const fail = (problem) => showMessage("The code did not pair it", `${problem} ${advice}`);
  if (!/^\w+$/.test(code)) return fail("This link is not whole.");
  $("device-name").value = likelyName();
  $("naming").hidden = $("pair").disabled = false;
  $("checking").hidden = true;
  showScreen("pairing");
  $("pair").onclick = () => {
    $("pair").disabled = true;
    const socket = openSocket(`?${new URLSearchParams({ name: $("device-name").value })}`, `pair.${code}`);
    socket.onclose = async () => fail((await isRefused(`pair.${code}`)) ? "This code is no longer valid." : NO_SOCKET);
    socket.onmessage = ({ data }) => {
      const step = JSON.parse(data);
      if (step.check) {
        $("check").textContent = step.check.replace(/.../, "$& ");
        [$("naming").hidden, $("checking").hidden] = [true, false];
        return;
      }
      socket.onclose = null;
      if (!step.credential) return fail(step.problem);
      credential.set(step.credential);
      onPaired();
    };
  };
}
