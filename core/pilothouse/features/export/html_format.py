"""Writes an export as one page that runs no script and loads nothing."""

import base64
import hashlib
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from pilothouse import __version__
from pilothouse.base.text import escape_controls
from pilothouse.features.export.overview import Overview, sent_change
from pilothouse.features.export.selection import ExportCounts, ExportSelection
from pilothouse.protocol import timeline_words

if TYPE_CHECKING:
    from jinja2 import Template

SIGNATURE = "<!doctype html>\n<!-- pilothouse-export -->\n"
PICTURE_BYTES = 64 * 2**20  # as base64. A browser is slow to open a page with more
_TEMPLATES = Path(__file__).with_name("templates")


@dataclass(frozen=True)
class _EmbeddedPicture:
    number: int
    webp: str
    width: int
    height: int


def write(selection: ExportSelection, file: TextIO) -> ExportCounts:
    overview = Overview(selection)
    pictures, left_out = _choose_pictures(selection, overview)
    style = (_TEMPLATES / "page.css").read_text(encoding="utf-8")
    file.write(SIGNATURE)
    file.writelines(
        _template().generate(
            selection=selection,
            overview=overview,
            pictures=pictures,
            left_out=left_out,
            style=style,
            style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
            version=__version__,
        )
    )
    return ExportCounts(len(selection.rows), len(pictures), len(left_out))


def _choose_pictures(
    selection: ExportSelection, overview: Overview
) -> tuple[dict[str, _EmbeddedPicture], set[str]]:
    """Reads the pictures that fit, and returns them by id, with the ids of those that do not.

    The overview's come first, and of each kind the latest.
    """
    kinds = (overview.changes, overview.missed, overview.denied, overview.failures, selection.rows)
    ids = dict.fromkeys(row.picture for rows in kinds for row in reversed(rows) if row.picture)
    chosen: dict[str, _EmbeddedPicture] = {}
    left_out, room = set(), PICTURE_BYTES
    for id in ids:
        if room <= 0:
            if selection.pictures.exists(id):
                left_out.add(id)
        elif picture := selection.pictures.get(id):
            chosen[id] = _EmbeddedPicture(len(chosen), picture.webp, picture.width, picture.height)
            room -= len(picture.webp)
    return chosen, left_out


def _template() -> "Template":
    import jinja2  # only now, so that a hub starts without it

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=_as_text,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"time": _local_time, "duration": _duration, "project": _project}
    environment.globals["words"] = timeline_words
    environment.tests["change"] = sent_change
    return environment.get_template("page.html")


def _as_text(value: object) -> object:
    """Writes the control characters of every text that the page shows as escapes."""
    return escape_controls(value) if type(value) is str else value  # markup is a subclass


def _project(folder: str) -> str:
    return Path(folder).name


def _local_time(at: float, format: str = "%Y-%m-%d %H:%M:%S") -> str:
    return datetime.fromtimestamp(at).astimezone().strftime(format)


def _duration(seconds: float) -> str:
    return str(timedelta(seconds=int(seconds))).removeprefix("0:")
