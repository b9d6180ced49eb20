"""Shows an icon by its name, or by a glyph that says what the name says, or less."""

from itertools import pairwise
from os.path import commonprefix

from pilothouse.protocol.live_view import TextRun
from pilothouse_tui.liveview.glyphs import Glyph, cut, glyphs_of, width

# For a name that is just this. "No errors" must not become a cross.
_BY_WHOLE_NAME = {"true": "✓", "yes": "✓", "false": "✗", "no": "✗", "close": "×", "menu": "≡"}
# For a name that starts with one of these verbs, where there is no room for the name.
_VERBS = {
    "+": "add create insert",
    "×": "close dismiss",
    "⋯": "more",
    "✎": "edit",
    "✂": "cut",
    "▷": "run play",
    "■": "stop interrupt",
    "↻": "refresh reload restart",
}
_BY_VERB = {verb: glyph for glyph, verbs in _VERBS.items() for verb in verbs.split()}
_SHORTEST_NAME = 6  # cells
_SHORT_NAME = 10
_TELLING_START = 4  # "Go…" or "New…" says too little


def icon_glyphs(run: TextRun) -> list[Glyph]:
    """Return all that stands for the icon whose name the run holds. Clicks land on its middle."""
    middle = run.x + run.width / 2
    if glyph := _BY_WHOLE_NAME.get(run.text.casefold()):
        return [Glyph(glyph, 1, middle, run)]
    # Or a whole toolbar would read "Toggle…".
    skipped = len("toggle ") if run.text.lower().startswith("toggle ") else 0
    return [Glyph(each.text, each.cells, middle, run) for each in glyphs_of(run)[skipped:]]


def icon_cells(glyphs: list[Glyph]) -> tuple[int, int]:
    """Return the fewest cells that can show an icon, and those that it wants."""
    if _verb_glyph(glyphs):
        return 1, 1
    return min(_first_words(glyphs), _SHORTEST_NAME), _first_words(glyphs)


def telling_cells(names: set[str]) -> dict[str, int]:
    """Return, for each name that starts with the same word as another, the cells that part them."""
    cells: dict[str, int] = {}
    for pair in pairwise(sorted(names)):
        shared = commonprefix(pair)  # noqa: RUF071 (these are not paths)
        word, space, _ = shared.partition(" ")
        if space and word.casefold() not in (*_BY_VERB, "toggle") and len(shared) < _SHORT_NAME:
            for name in pair:
                cells[name] = max(cells.get(name, 0), len(shared) + _TELLING_START + 1)
    return cells


def fitted_icon(glyphs: list[Glyph], room: int) -> list[Glyph]:
    """Return the name, or its start, or else the glyph of its verb."""
    if room < _first_words(glyphs) and (glyph := _verb_glyph(glyphs)):
        return [glyphs[0]._replace(text=glyph, cells=1)]
    return cut(glyphs, room)


def _verb_glyph(glyphs: list[Glyph]) -> str | None:
    return _BY_VERB.get(glyphs[0].run.text.partition(" ")[0].casefold())


def _first_words(glyphs: list[Glyph]) -> int:
    """Return the cells for a short name, or for the telling start of a longer one and a `…`."""
    if width(glyphs) <= _SHORT_NAME:
        return width(glyphs)
    spaces = (at for at, glyph in enumerate(glyphs) if glyph.text == " " and at >= _TELLING_START)
    return min(width(glyphs[: next(spaces, None)]) + 1, _SHORT_NAME)
