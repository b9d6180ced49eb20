"""Ten agents keep one hub busy, and its memory is read as they go. It should level off.

    python -m benchmarks.soak [--calls 10000]

Each agent fills in a form again and again, and one call in ten fails. Half keep one tab
throughout; the others close their session after every 100 calls. The page logs, and sends 50
requests as real ones do, so that what is kept of requests reaches its bound during the run.
"""

import argparse
import itertools
import os
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from tests.harness.hub import Hub
from tests.harness.operator import operating
from tests.harness.site import serving

AGENTS, READINGS, CALLS_PER_ROUND, ROUNDS_PER_SESSION = 10, 10, 10, 10
PATIENCE_MS = 60_000  # the usual wait for an element is too short on a crowded machine
FORM = """<title>Harbour office</title><label>Vessel <input id=vessel></label>
<button onclick="result.textContent = 'Booked for ' + vessel.value;
  console.log('booked', { vessel: vessel.value }); fetch('/book')">Book</button><p id=result></p>
""" + "".join(f"<script src=/part?{number}></script>" for number in range(48))


def book(agent, url, round, closes):
    vessel = f"Tern {round}"
    agent("open", f"{url}?round={round}")
    snapshot = agent("snapshot")
    agent("fill", snapshot.ref("textbox", "Vessel"), vessel, timeoutMs=PATIENCE_MS)
    agent("click", snapshot.ref("button", "Book"), timeoutMs=PATIENCE_MS)
    assert agent("get", "text", "#result").text == f"Booked for {vessel}"
    assert agent.value("vessel.value") == vessel
    assert vessel in agent("snapshot").text
    assert agent("console").data["messages"]
    agent.attempt("click", "@e999999999").failed("stale-ref")
    agent(*["close"] if closes and round % ROUNDS_PER_SESSION == 0 else ["get", "url"])


def read(hub):
    """Resident MiB of the hub and the driver, and the hub's open files."""
    process = psutil.Process(hub.status()["pid"])
    (driver,) = (each for each in process.children() if "run-driver" in each.cmdline())
    return process.memory_info().rss / 2**20, driver.memory_info().rss / 2**20, process.num_fds()


def soak(hub, url, calls):
    agents = [hub.agent(f"agent-{number}") for number in range(AGENTS)]
    rounds = max(1, calls // (AGENTS * READINGS * CALLS_PER_ROUND))  # between two readings

    def work(number, first):
        for round in range(first, first + rounds):
            book(agents[number], url, round, closes=number % 2)

    readings, began = {}, time.monotonic()
    print(f"{'calls':>7}{'seconds':>9}{'hub MiB':>9}{'driver MiB':>12}{'hub files':>11}")
    with ThreadPoolExecutor(AGENTS) as pool:
        for reading in range(READINGS):
            list(pool.map(work, range(AGENTS), itertools.repeat(reading * rounds + 1)))
            made = (reading + 1) * rounds * AGENTS * CALLS_PER_ROUND
            readings[made] = ours, drivers, files = read(hub)
            seconds = time.monotonic() - began
            print(f"{made:7}{seconds:9.0f}{ours:9.1f}{drivers:12.1f}{files:11}", flush=True)
    return readings


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--calls", type=int, default=10_000)
    calls = parser.parse_args().calls
    with tempfile.TemporaryDirectory() as folder, serving() as site:
        os.environ["AGENT_BROWSER_SOCKET_DIR"] = os.environ["PI_AGENT_BROWSER_SOCKET_DIR"] = folder
        site.page("", "/book")
        site.page("", "/part")
        hub = Hub(Path(folder, "home"))
        hub.configure('[policy]\npreset = "open"\n')
        try:
            with operating(hub.home):  # so that the hub feeds a console too
                readings = soak(hub, site.page(FORM), calls)
        finally:
            hub.stop()
    later = list(readings)[READINGS // 2 - 1 :]
    for column, name in enumerate(["hub", "driver"]):
        slope, _ = statistics.linear_regression(later, [readings[n][column] for n in later])
        print(f"In the second half, the {name} grew by {slope * 1000:.2f} MiB per 1,000 calls.")


main()
