"""Fixtures for a person who opens the hub's web pages in a second Chromium."""

import pytest
from playwright.async_api import async_playwright

from pilothouse.browser.launch.executable import find_browser
from tests.harness.proxy import RESOLVE_HOST


@pytest.fixture(scope="module")
async def browser(anyio_backend):
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=find_browser(), args=[RESOLVE_HOST])


@pytest.fixture
async def visit(browser):
    """Opens a URL as the person. No test passes if the page had an error or broke its CSP."""
    contexts, errors = [], []

    async def visit(url, **options):
        contexts.append(context := await browser.new_context(**options))
        page = await context.new_page()
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda line: "Policy" in line.text and errors.append(line.text))
        await page.goto(url)
        return page

    yield visit
    for context in contexts:
        await context.close()
    assert not errors
