"""The text view is true: each word is in its own box, whole or visibly cut."""

import random
import re
from dataclasses import dataclass
from itertools import count, pairwise

import pytest
from textual.geometry import Size

from pilothouse.browser.live.text_layer import TextLayerReader
from pilothouse.protocol.live_view import Box, PageView, TextBlock, TextLayer, TextRun
from pilothouse_tui.liveview.text_scene import TextScene
from tests.live.browser_fixtures import chromium, publish, visit  # noqa: F401

SIZES = [(12, 4), (37, 7), (50, 12), (84, 20), (118, 32), (198, 51)]


@dataclass
class Source:
    """A block of a made-up page. All its words are its own letter, `length` times."""

    block: TextBlock
    length: int
    table_row: int | None


class MadeUpPage:
    """Has a menu bar, a sidebar, a form, a table and a filter box, as an admin's list does."""

    def __init__(self, seed):
        self.random = pick = random.Random(seed)
        self.sources = {}
        self.alphabets = {
            "latin": map(chr, count(0x100)),
            "wide": map(chr, count(0x4E00)),
            "hebrew": map(chr, range(0x5D0, 0x5EB)),
        }
        left, right = pick.randint(120, 280), pick.randint(950, 1150)
        for x, end in pairwise(range(0, 1281, pick.choice([80, 160, 320]))):
            self.add(x, end, 10)
        for x, end in ((0, left - 10), (right + 10, 1280)):
            for y in range(pick.randint(50, 80), pick.randint(200, 700), pick.randint(19, 45)):
                self.add(x, end, y, kind=pick.choice(["text", "text", "icon"]))
        self.add(left, left + 100, 52)
        self.add(left + 100, left + 400, 50, kind=pick.choice(["input", "select"]))
        self.add(left, right, 80, lines=3)
        edges = [left, *sorted(pick.sample(range(left + 50, right - 49, 50), 4)), right]
        for row, y in enumerate(range(150, 500, pick.randint(22, 40))):
            for x, end in pairwise(edges):
                if pick.random() < 0.9:
                    self.add(x, end, y + pick.uniform(0, 2), table_row=row)
        picture = Box(x=pick.randint(-50, 1200), y=520, width=pick.randint(40, 600), height=150)
        blocks = [source.block for source in self.sources.values()]
        layer = TextLayer(passages=blocks, pictures=[picture])
        self.view = PageView(picture="", width=1280, height=720, layer=layer)

    def add(self, left, right, y, kind="text", lines=1, table_row=None):
        pick = self.random
        script = pick.choices(list(self.alphabets), [8, 1, 1])[0]
        letter = next(self.alphabets[script], None) or next(self.alphabets["latin"])
        align = "right" if script == "hebrew" else pick.choice(["left", "left", "center", "right"])
        pitch = 13 if script == "wide" else pick.uniform(5, 8)
        fitting = int((right - left - 8) / pitch)
        length = pick.randint(1, min(fitting, pick.choice([6, 12, 70])))
        words = pick.randint(1, (fitting + 1) // (length + 1))
        text = " ".join([letter * length] * words)
        width = len(text) * pitch
        x = left + 4 + (right - left - 8 - width) * {"left": 0, "center": 0.5, "right": 1}[align]
        runs = [
            [TextRun(text=text, x=x, y=y + 18 * n, width=width, height=15)] for n in range(lines)
        ]
        block = TextBlock(kind=kind, lines=runs, left=left, right=right, align=align)
        self.sources[letter] = Source(block, length, table_row)


def shown(scene):
    return ["".join(text for text, _ in cells) for cells in scene.cells()]


def check_places(page, scene):
    """Each letter is in a cell whose part of the page is in that letter's box."""
    spans, bands = scene.layout.columns.spans, scene.layout.rows
    assert all(one[1] <= other[0] + 1e-6 for one, other in pairwise(spans))
    assert all(one.top <= other.top for one, other in pairwise(bands))
    for row, cells in enumerate(scene.cells(), scene.window.y):
        table_rows = set()
        for column, (text, _) in enumerate(cells, scene.window.x):
            if source := page.sources.get(text):
                block, (left, right) = source.block, spans[column]
                assert block.left - 1e-6 <= left and right <= block.right + 1e-6, "left its box"
                top, bottom = block.lines[0][0].y, block.lines[-1][0].y + 15
                assert top <= bands[row].bottom and bands[row].top <= bottom, "left its row"
                table_rows.add(source.table_row)
        assert len(table_rows - {None}) <= 1, "two rows of the table are level"


def check_cuts(page, scene):
    """No part of a word looks like a whole one. Wide letters are words of their own."""
    for line in shown(scene):
        for word in re.finditer(r"([\u0100-\u05ff])\1*", line):
            around = line[max(word.start() - 1, 0) : word.end() + 1]
            assert len(word[0]) == page.sources[word[1]].length or "…" in around, line


def check_whole(page, layout):
    """Nothing is left out, and each row of the table starts on one row of the terminal."""
    firsts = {}
    for label in layout.labels:
        firsts.setdefault(id(label.block), label.row)
    rows = {(each.table_row, firsts[id(each.block)]) for each in page.sources.values()}
    table_rows = [table_row for table_row, _ in rows if table_row is not None]
    assert len(table_rows) == len(set(table_rows))


@pytest.mark.parametrize("size", SIZES)
def test_no_cell_shows_text_from_outside_its_part_of_the_page(size):
    for seed in range(size[0], size[0] + 8):
        page = MadeUpPage(seed)
        pick = page.random
        mark = pick.uniform(0, 1200), pick.uniform(0, 500), pick.uniform(5, 80), 20
        zoom = pick.choice([1, 1, 1.5, 3])
        scene = TextScene(page.view, Size(*size), zoom, None, mark)
        check_whole(page, scene.layout)
        for _ in range(3):
            check_places(page, scene)
            check_cuts(page, scene)
            scene.pan(pick.randint(-60, 60), pick.randint(-15, 15))


def test_the_window_follows_the_subject_until_the_person_pans():
    def scene_of(subject, before=None, zoom=1):
        runs = [
            TextRun(text=f"item {x}-{y}", x=x * 128, y=y * 24, width=100, height=16)
            for x in range(10)
            for y in range(30)
        ]
        blocks = [TextBlock(lines=[[run]], left=run.x, right=run.x + 128) for run in runs]
        box = Box(x=subject[0] * 128, y=subject[1] * 24, width=100, height=16)
        layer = TextLayer(passages=blocks, subject=box)
        view = PageView(picture="", width=1280, height=720, layer=layer)
        return TextScene(view, Size(40, 8), zoom, before)

    scene = scene_of((8, 25))
    assert "item 8-25" in str(shown(scene))
    scene = scene_of((2, 12), scene)
    assert "item 2-12" in str(shown(scene))
    assert scene_of((2, 13), scene).window == scene.window, "it is in view already"
    assert "item 2-12" in str(shown(scene_of((2, 12), scene, zoom=4)))
    scene.pan(999, -999)
    assert "item 9-0" in str(shown(scene_of((5, 20), scene)))


DOT = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'><circle r='9'/></svg>"
CUSTOMERS = [(f"Customer {number}", number % 3 == 0) for number in range(10, 22)]
ROWS = "".join(
    f"<tr><td>{name}<td>someone.with.a.long.name@example.test"
    f'<td><img src="{DOT}" width=13 height=13 alt={is_active}>'
    for name, is_active in CUSTOMERS
)
LIST = f"""<style>body {{ font: 13px sans-serif; margin: 0 }} td {{ padding: 8px }}
th {{ text-align: left; padding: 8px }} li {{ height: 21px }} table {{ width: 100% }}</style>
<header style="height: 150px">Administration<p>Home<p>Shop<p>Customers</header>
<div style="display: flex"><nav style="width: 280px">{"<p>Authentication and groups" * 9}</nav>
<main style="flex: 1; display: flex"><div style="flex: 1">
<table><tr><th>NAME<th>EMAIL<th>ACTIVE{ROWS}</table></div>
<ul style="width: 200px; list-style: none">{"<li>All<li>Yes<li>No" * 4}</ul></main></div>"""


async def view_of(page):
    return PageView(picture="", width=1280, height=720, layer=await TextLayerReader(page).read())


async def test_a_list_with_a_filter_box_reads_truly_at_every_size(visit):  # noqa: F811
    view = await view_of(await visit(LIST))
    assert "Customer 10" in str(shown(TextScene(view, Size(50, 12), 1, None)))
    for size in SIZES[3:]:
        header, *rows = (
            line
            for line in shown(TextScene(view, Size(size[0], 60), 1, None))
            if "@" in line or "ACTIVE" in line
        )
        active = slice(header.index("ACTIVE"), header.index("ACTIVE") + len("ACTIVE"))
        found = [(re.search(r"Customer \d+", row)[0], row[active].strip()) for row in rows]
        assert found == [(name, "✓" if is_active else "✗") for name, is_active in CUSTOMERS]


async def test_icons_are_named_and_what_the_page_cuts_off_is_not_shown(visit):  # noqa: F811
    page = await visit(f"""<style>.icon::before {{ content: "\\e001"; padding: 4px }}</style>
        <button aria-label=Save><svg width=16 height=16><title>disk</title></svg></button>
        <a href=# class=icon title=Print></a> <button title=Share>&#xe002;</button>
        <button><img src="{DOT}" width=16 height=16 alt=delete> Delete</button>
        <a href=# title=Change><img src="{DOT}" width=16 height=16 alt=False></a>
        <button aria-label=Unseen style="opacity: 0" class=icon></button>
        <p><img src="{DOT}" width=200 height=90 alt="Sales by month">
        <p><input type=date><input type=date value=2031-12-24><input type=color value=#ff8000>
        <p style="font: 16px monospace; width: 9ch; overflow: hidden; white-space: pre">Due 1234567
        <p>$12<sup>99</sup>
        <div role=dialog style="position: fixed; inset: 500px 100px 120px 900px">Sure?</div>""")
    view = await view_of(page)
    assert view.text.split("\n") == [
        *("Save", "Print", "Share", "Delete", "False", "Sales by month"),
        *("mm/dd/yyyy", "12/24/2031", "██ #ff8000", "Due 12345…", "$12⁹⁹", "Sure?"),
    ]
    assert [block.kind for block in view.layer.passages[3:6]] == ["text", "icon", "picture"]
    assert view.layer.subject == Box(x=900, y=500, width=280, height=100)
    await page.focus("[type=color]")
    subject = (await view_of(page)).layer.subject.model_dump()
    assert subject == pytest.approx(await page.locator("[type=color]").bounding_box(), abs=0.01)


async def test_covered_text_is_hidden_and_generated_text_and_cuts_are_shown(visit):  # noqa: F811
    page = await visit("""<style>body { font: 16px/20px monospace } p { margin: 4px }
        div { position: relative } .over { position: absolute; inset: 0; background: white }
        .passive { pointer-events: none } .minus::before { content: "-" }
        .state::after { content: attr(data-state) } .box { width: 12ch; overflow: hidden }</style>
        <div><p class=passive style="margin-left: 99px">UNPAID</p><div class=over>Status:</div>
        </div><div><p>Balance 5,000</p><div class="over passive">Loading</div></div>
        <div><div class="over passive"></div><div>On a card</div></div>
        <div><div class=passive style="z-index: 1">Raised</div><div class=over></div></div>
        <p><span class=minus>500</span> | <span class=state data-state=' "DUE"'>Invoice 7</span>
        <p class=state data-state=hunter2 style="-webkit-text-security: disc"></p>
        <p class=box style="height: 20px">Refundable until May
        <div class=box style="height: 20px">Free<br>for a day</div>
        <p class=box style="display: -webkit-box; -webkit-box-orient: vertical;
          -webkit-line-clamp: 1">You get paid nothing</p>
        <textarea rows=2>Pay 10\nto Ann\nand 9000 to Bob</textarea>
        <p style="display: flex"><span>$1</span><span>,299</span><small>95</small>
        <p>1<small><sup>1</sup>/<sub>2</sub></small> <bdo dir=rtl>1234</bdo>
        <span style="filter: blur(8px)">Blurred</span>
        <p><button disabled>Off</button><button>On</button> <a aria-disabled=true>Barred</a>
        <span style="opacity: 0.4">Faint</span>""")
    view = await view_of(page)
    assert view.text.split("\n") == [
        *("Status:", "Loading", "On a card", "Raised", '-500 | Invoice 7 "DUE"', "•••••••"),
        *("Refundable…", "Free…", "You get paid…", "Pay 10", "to Ann…", "$1,299⁹⁵", "1¹/₂ 4321"),
        *("Off", "On", "Barred Faint"),
    ]
    runs = [run for block in view.layer.passages for line in block.lines for run in line]
    assert [run.text.strip() for run in runs if run.dim] == ["Off", "Barred", "Faint"]


async def test_a_small_pane_shows_the_field_in_use_and_an_open_list(visit):  # noqa: F811
    page = await visit(f"""{LIST}<div style="position: fixed; left: 700px; top: 600px">
        <label for=mail>Mail to:</label> <input id=mail type=email style="width: 160px">
        <p><span role=combobox tabindex=0 style="display: block; width: 200px">Ada</span></div>
        <ul role=listbox tabindex=0 hidden style="position: fixed; left: 900px; top: 300px;
          padding: 0; overflow: auto; background: white"><li>Ines Costa<li>Jo Park</ul>""")

    async def pane(before=None):
        scene = TextScene(await view_of(page), Size(50, 8), 1, before)
        return scene, "\n".join(shown(scene))

    scene, _ = await pane()
    await page.locator("#mail").press_sequentially("someone.with.a.long.name@example.test")
    scene, text = await pane(scene)
    assert re.search(r"Mail to: +….*\.test", text) and re.search("Ada +▾", text), text
    await page.keyboard.press("Home")
    await page.keyboard.type("ZZ")
    scene, text = await pane(scene)
    assert "ZZsome" in text and ".test " not in text.split("Mail to:")[1]
    assert not any(glyph.caret for label in scene.layout.labels for glyph in label.glyphs)
    await page.locator("[role=listbox]").evaluate("list => { list.hidden = false; list.focus() }")
    assert re.search("│ *Ines Costa *│", (await pane(scene))[1])
