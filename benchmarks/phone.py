"""Measures how soon a request and its answer cross between the hub and the phone page.

The page is in Chromium at phone size, behind nginx with TLS, on loopback. Each time is set beside
the same event's way to a client of the operator socket, which draws nothing.
"""

import argparse
import asyncio
import statistics
import tempfile
import time
from collections import defaultdict

from playwright.async_api import async_playwright

from pilothouse.browser.launch.executable import find_browser
from pilothouse.protocol import orders
from tests.harness.hub import Hub
from tests.harness.operator import operating
from tests.harness.phone import PHONE, pair_page, tap
from tests.harness.proxy import RESOLVE_HOST, tls_proxy
from tests.harness.site import serving

FORM = "<h1>Order</h1><form method=post><input name=note value=x><button>Pay now</button></form>"
# Gives the time of the first frame that is painted once the selector matches.
WATCH = """(selector) => void (window.painted = new Promise((done) => {
  const observer = new MutationObserver(() => {
    if (!document.querySelector(selector)) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(Date.now() / 1000)));
  });
  observer.observe(document.body, { subtree: true, childList: true, attributes: true });
}))"""
NOTE_TAPS = """addEventListener("click", () => (window.tapped = Date.now() / 1000), true)"""


async def time_of(condition):
    while not condition():
        await asyncio.sleep(0.001)
    return time.time()


async def one_round(page, agent, operator, url, on_phone):
    """Give the times of one commit, which is approved on the phone or denied at the console."""
    agent("open", url)
    await page.evaluate(WATCH, "#requests a")
    call = agent.begin("click", "button")
    at_socket = await time_of(lambda: operator.requests)
    listed, request = await page.evaluate("painted"), operator.requests[0]
    times = {
        "request to the operator socket": at_socket - request.created_at,
        "request to its row on the page": listed - request.created_at,
    }
    await page.evaluate(WATCH, "#shot:not([hidden])")
    await page.locator("#requests a").tap()
    times["tap on the row to the picture"] = await page.evaluate("painted.then((t) => t - tapped)")
    await page.locator("#end").scroll_into_view_if_needed()
    if on_phone:
        gone = asyncio.create_task(time_of(lambda: not operator.requests))
        await tap(page, "Approve")
        times["tap on Approve to the operator socket"] = await gone - await page.evaluate("tapped")
    else:
        await page.evaluate(WATCH, "#outcome:not([hidden])")
        began = time.time()
        operator.send(orders.Deny(request=request.id))
        times["a console's answer to the page"] = await page.evaluate("painted") - began
    await time_of(call.done)
    await tap(page, "Back to requests")
    return times


async def measure(hub, operator, url, rounds):
    found = defaultdict(list)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=find_browser(), args=[RESOLVE_HOST]
        )
        page = await browser.new_page(**PHONE)
        await pair_page(page, operator)
        await page.evaluate(NOTE_TAPS)
        for number in range(rounds):
            times = await one_round(page, hub.agent("benchmark", "shop"), operator, url, number % 2)
            for name, seconds in times.items():
                found[name].append(seconds * 1000)
    return found


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.phone", description=__doc__)
    parser.add_argument("--rounds", type=int, default=40)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as home, tls_proxy() as (_, web), serving() as site:
        hub = Hub(home)
        hub.configure(web)
        try:
            with operating(hub.start().home) as operator:
                found = asyncio.run(measure(hub, operator, site.page(FORM), rounds))
        finally:
            hub.stop()
    base = statistics.median(found["request to the operator socket"])
    print(f"{'':40}{'median ms':>10}{'most':>8}{'ratio':>8}")
    for name, times in found.items():
        median = statistics.median(times)
        print(f"{name:40}{median:10.0f}{max(times):8.0f}{median / base:8.1f}")


if __name__ == "__main__":
    main()
