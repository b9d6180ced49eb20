import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture
def create(agent):
    """Creates a managed session, and gives an agent that uses it, with the reply as `made`."""

    def create(*flags):
        made = agent("session", "create", *flags).data
        user = agent.hub.agent(agent.name, made["sessionId"])
        user.made = made
        return user

    return create


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture
def connect(playwright):
    """Connects an outside Playwright, and gives the session's page."""
    browsers = []

    def connect(url):
        browsers.append(playwright.chromium.connect_over_cdp(url))
        return browsers[-1].contexts[0].pages[0]

    yield connect
    for browser in browsers:
        browser.close()
