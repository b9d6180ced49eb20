// Lists the requests that wait, and the agents with a button to pause each.

import { $, element, fill, toned, waitsUntil } from "./elements.js";

function requestRow(request) {
  const link = element(
    "a",
    "",
    element("p", "kind", `${request.kind} `, element("span", "muted", waitsUntil(request.expires_at))),
    element("strong", "", toned(request.title)),
    element("p", "preview", toned(request.preview)),
    element("p", "muted", toned(request.agent), request.site ? ` · ${request.site}` : ""),
  );
  link.href = `#${request.id}`;
  return element("li", "", link);
}

function agentRow(name, id, paused, send) {
  const button = element("button", "small", paused ? "Resume" : "Pause");
  button.onclick = () => send({ order: "pause", agent: id, paused: !paused });
  return element("li", "who", element("p", "", name, element("span", "warning", paused ? " paused" : "")), button);
}

export function showQueue(queue, send) {
  const count = queue.requests.length;
  $("waiting").textContent = count ? `${count} waiting` : "Nothing is waiting";
  $("nothing").hidden = count > 0;
  fill($("requests"), queue.requests.map(requestRow));
  const agents = queue.all_paused ? [] : queue.agents;
  const rows = agents.map((agent) => agentRow(toned(agent.name), agent.id, agent.paused, send));
  if (queue.all_paused || agents.length > 1) rows.push(agentRow("All agents", null, queue.all_paused, send));
  fill($("agents"), rows);
  $("agent-list").hidden = !rows.length;
}
