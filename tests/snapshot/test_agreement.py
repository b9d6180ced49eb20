"""Our reader against Playwright's, which `find role` goes by."""

from collections import namedtuple
from itertools import takewhile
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

Control = namedtuple("Control", "role states name text")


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


def text_below(rows, index):
    """The text of a row, and the names and texts of all the rows inside it."""
    inside = takewhile(lambda row: row[0] > rows[index][0], rows[index + 1 :])
    return rows[index][3] + "".join(row[2] + row[3] for row in inside)


def is_spelled_out(name, text):
    characters = iter(text)
    return all(each in characters for each in "".join(name.split()))


def controls(rows):
    kinds = CONTROLS - {"option"} | {"heading", "img", "dialog", "row", "cell"}
    return [
        Control(role, states, name, text_below(rows, index))
        for index, (_, role, name, _, states) in enumerate(rows)
        if role in kinds
    ]


async def test_random_markup_has_the_same_controls(page, site):
    named, lost = 0, []
    for seed in range(120):
        await page.goto(site.page(Markup(seed).page()))
        ours, theirs = map(controls, await both(page))
        assert [each[:2] for each in ours] == [each[:2] for each in theirs], seed
        for own, other in zip(ours, theirs, strict=True):
            if own.name and other.name:
                assert own.name == other.name, seed
                named += 1
                continue
            # Either may leave out a name, but only one that the children spell.
            name, text = (own.name, other.text) if own.name else (other.name, own.text)
            if not is_spelled_out(name, text):
                lost.append((seed, own.role, own.name, other.name))
    # Past a blank reference or title, we go on to the next source, and Playwright does not.
    assert lost == [(39, "row", "Save", ""), (49, "textbox", "tide", "")]
    assert named > 300
