"""The themes that the user has written."""

import re
from collections.abc import Mapping
from pathlib import Path

from textual.color import Color
from textual.theme import Theme

from pilothouse.protocol.client.preferences import ConfigProblem
from pilothouse_themes import DEFAULT, LIGHT, shipped
from pilothouse_themes.sheet import read_sheet
from pilothouse_tui.liveview.colours import contrast

_LEAST_CONTRAST = 2  # below it, the operator could not read their way back to another theme


def theme_files(folder: Path) -> list[Path]:
    # Editors and macOS leave hidden files with the same suffix beside the real one.
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() == ".toml")


def read_own(folder: Path, last_good: Mapping[str, Theme]) -> tuple[dict[str, Theme], list[str]]:
    """The themes by name, and what is wrong with those that could not be read."""
    themes: dict[str, Theme] = {}
    problems = []
    for path in theme_files(folder):
        name = re.sub(r"[^a-z0-9_]+", "-", path.stem.lower()).strip("-")
        try:
            if not name or name in themes:
                raise ConfigProblem(f"{path}: rename it, with letters a to z and like no other")
            themes[name] = _own_theme(path, name)
        except ConfigProblem as problem:
            problems.append(str(problem))
            if name in last_good:
                themes.setdefault(name, last_good[name])
    return themes, problems


def _own_theme(path: Path, name: str) -> Theme:
    sheet = read_sheet(path)
    base = sheet.base or (DEFAULT if sheet.dark else LIGHT)
    if base not in shipped():
        raise ConfigProblem(f"{path}: base: write one of {', '.join(shipped())}, not {base!r}")
    theme = sheet.over(shipped()[base]).theme(name)
    ink = Color.parse(theme.foreground or "").rgb
    for part in ("background", "surface"):
        if contrast(ink, Color.parse(getattr(theme, part)).rgb) < _LEAST_CONTRAST:
            raise ConfigProblem(f"{path}: its foreground cannot be read on its {part}")
    return theme
