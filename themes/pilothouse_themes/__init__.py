"""Colour themes for the console, one TOML file each. A user's own have the same form."""

from functools import cache
from pathlib import Path

from pilothouse_themes.sheet import Sheet, read_sheet

DEFAULT = "pilothouse-night"
LIGHT = "pilothouse-day"


@cache
def shipped() -> dict[str, Sheet]:
    paths = sorted(Path(__file__).parent.glob("*.toml"))
    return {f"pilothouse-{path.stem}": read_sheet(path) for path in paths}
