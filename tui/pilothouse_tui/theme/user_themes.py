"""Reads and checks the themes in the user's themes folder."""

import re
from collections.abc import Mapping
from pathlib import Path

from textual.color import Color
from textual.theme import Theme

from pilothouse.protocol.client.preferences import ConfigProblem
from pilothouse_themes import DEFAULT, LIGHT, shipped_themes
from pilothouse_themes.theme_file import read_theme_file
from pilothouse_tui.theme.colours import contrast

_LEAST_CONTRAST = 2  # below it, the operator could not read their way back to another theme


def theme_files(folder: Path) -> list[Path]:
    # Editors and macOS leave hidden files with the same suffix beside the real one.
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() == ".toml")


def read_user_themes(
    folder: Path, last_good: Mapping[str, Theme]
) -> tuple[dict[str, Theme], list[str]]:
    """Return the themes by name, and a message for each file that could not be used.

    A theme whose file is broken keeps its version in `last_good`.
    """
    themes: dict[str, Theme] = {}
    problems = []
    for path in theme_files(folder):
        name = re.sub(r"[^a-z0-9_]+", "-", path.stem.lower()).strip("-")
        try:
            if not name or name in themes:
                raise ConfigProblem(f"{path}: rename it, with letters a to z and like no other")
            themes[name] = _read_user_theme(path, name)
        except ConfigProblem as problem:
            problems.append(str(problem))
            if name in last_good:
                themes.setdefault(name, last_good[name])
    return themes, problems


def _read_user_theme(path: Path, name: str) -> Theme:
    theme_file = read_theme_file(path)
    base = theme_file.base or (DEFAULT if theme_file.dark else LIGHT)
    if base not in shipped_themes():
        raise ConfigProblem(
            f"{path}: base: write one of {', '.join(shipped_themes())}, not {base!r}"
        )
    theme = theme_file.with_defaults_from(shipped_themes()[base]).theme(name)
    foreground = Color.parse(theme.foreground or "").rgb
    for part in ("background", "surface"):
        if contrast(foreground, Color.parse(getattr(theme, part)).rgb) < _LEAST_CONTRAST:
            raise ConfigProblem(f"{path}: its foreground cannot be read on its {part}")
    return theme
