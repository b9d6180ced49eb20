"""Our reader against Playwright's, which `find role` goes by."""

from pathlib import Path

import pytest
from playwright.async_api import async_playwright

from pilothouse.browser.launch.executable import find_browser
from pilothouse.browser.locators import register_engine
from pilothouse.browser.scripts import call_script
from pilothouse.browser.snapshot.node import CONTROLS
from pilothouse.browser.snapshot.tree import read_tree
from tests.snapshot.markup import Markup

STATES = ("level", "checked", "pressed", "expanded", "selected", "disabled", "required", "invalid")
WRITTEN = sorted(Path(__file__).parents[2].glob("benchmarks/healing/*/*.html"))


@pytest.fixture
async def page():
    async with async_playwright() as playwright:
        await register_engine(playwright)
        browser = await playwright.chromium.launch(executable_path=find_browser())
        page = await browser.new_page()
        await page.add_init_script(call_script("browser/js/protect-private-fields.js"))
        yield page
        await browser.close()


def flattened(nodes, depth=0):
    for node in nodes:
        node = {"role": "text", "text": node} if isinstance(node, str) else node
        states = {state: node[state] for state in STATES if state in node}
        yield depth, node["role"], node.get("name", ""), node.get("text", ""), states
        yield from flattened(node.get("children", []), depth + 1)


async def both(page):
    nodes = list((await read_tree(page)).walk())[1:]
    ours = [(len(list(n.ancestors())) - 1, n.role, n.name, n.text, n.states) for n in nodes]
    return ours, list(flattened(await page.aria_snapshot_json(mode="ai")))


async def test_ordinary_pages_read_alike_line_for_line(page, site):
    """Remembered intents rest on the shape of the tree."""
    # Playwright drops an empty editor, for which we give a ref.
    pages = [html for path in WRITTEN if "contenteditable" not in (html := path.read_text("utf-8"))]
    assert len(pages) > 15
    for html in pages:
        await page.goto(site.page(html))
        ours, theirs = await both(page)
        assert ours == theirs


async def test_random_markup_has_the_same_controls(page, site):
    named = 0
    for seed in range(120):
        await page.goto(site.page(Markup(seed).page()))
        kinds = CONTROLS - {"option"} | {"heading", "img", "dialog", "region", "row", "cell"}
        ours, theirs = ([row for row in rows if row[1] in kinds] for rows in await both(page))
        assert [(row[1], row[4]) for row in ours] == [(row[1], row[4]) for row in theirs], seed
        # Either may leave out a name that the children spell.
        names = [(a[2], b[2]) for a, b in zip(ours, theirs, strict=True) if a[2] and b[2]]
        assert [own for own, _ in names] == [other for _, other in names], seed
        named += len(names)
    assert named > 300
