"""Provides the console's colour themes, one TOML file each. A user's themes have the same form."""

from functools import cache
from pathlib import Path

from pilothouse_themes.theme_file import ThemeFile, read_theme_file

DEFAULT = "pilothouse-night"
LIGHT = "pilothouse-day"


@cache
def shipped_themes() -> dict[str, ThemeFile]:
    """Return the themes in this package, by name."""
    paths = sorted(Path(__file__).parent.glob("*.toml"))
    return {f"pilothouse-{path.stem}": read_theme_file(path) for path in paths}
