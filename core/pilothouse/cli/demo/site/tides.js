// Animates the tide gauge of the demo's site. Half an hour of tide passes with each tick.

const TICK_MS = 600;
const TICKS_PER_TIDE = 24;

const gauge = document.getElementById("gauge");
const chart = document.getElementById("chart");
const bars = Array.from({ length: 32 }, () => chart.appendChild(document.createElement("i")));
const metres = (tick) => 2.8 - 2 * Math.cos((2 * Math.PI * tick) / TICKS_PER_TIDE);
let now = 2;

function draw() {
  bars.forEach((bar, index) => (bar.style.height = `${metres(now + index - 8) * 20}%`));
  const level = metres(now);
  const trend = metres(now + 1) > level ? "Rising" : "Falling";
  const state = level > 4.5 ? "High water" : level < 1.1 ? "Low water" : trend;
  gauge.textContent = `${state}, ${level.toFixed(1)} m`;
  now++;
}

draw();
setInterval(draw, TICK_MS);
