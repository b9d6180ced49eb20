"""What the live link's page says when the helm, the session or the hub is gone."""

import os
import signal

from playwright.async_api import expect

from tests.harness.hub import OPEN
from tests.harness.operator import operating
from tests.harness.phone import PHONE
from tests.harness.proxy import tls_proxy
from tests.harness.viewer import link_of
from tests.harness.waiting import soon
from tests.links.link_page import take


async def test_a_lapsed_helm_a_time_limit_and_a_stopped_hub(new_hub, visit):
    new_hub.configure(OPEN + "helm_grace_seconds = 0")
    session = new_hub.agent()("session", "create", "--max-minutes", "2").data["sessionId"]
    with operating(new_hub.home) as operator:
        page = await visit(link := link_of(operator, session))
    await take(page)
    await expect(warning := page.get_by_text("reaches its time limit")).to_be_visible()
    view = await page.locator("#viewport").bounding_box()
    assert (await warning.bounding_box())["y"] >= view["y"] + view["height"]
    await page.goto("about:blank")
    await soon(lambda: "went away" in str(new_hub.journal()))
    await page.goto(link)
    await expect(lapsed := page.get_by_text("You were cut off for too long")).to_be_visible()
    await take(page)
    await expect(lapsed).to_be_hidden()
    new_hub.stop()
    await expect(page.get_by_role("heading")).to_have_text("This session has ended")


async def test_a_killed_hub_behind_a_proxy(new_hub, site, visit):
    with tls_proxy() as (_, web_table):
        new_hub.configure(OPEN + web_table)
        agent, page = new_hub.agent(session="shop"), await visit("about:blank", **PHONE)
        await page.clock.install()

        def new_link():
            agent("open", site.page("Hello"))
            with operating(new_hub.home) as operator:
                return link_of(operator, "shop")

        await page.goto(new_link())
        await expect(page.locator("#picture")).to_be_visible()
        async with page.expect_response(lambda response: response.status == 502):
            os.kill(new_hub.status()["pid"], signal.SIGKILL)
        await expect(heading := page.get_by_role("heading")).to_have_text("Reconnecting")
        await page.clock.fast_forward(10_000)
        await expect(heading).to_have_text("The hub does not answer")
        new_link()  # from the next hub, which does not know the old one
        await page.clock.fast_forward(5000)
        await expect(heading).to_have_text("This session has ended")
