"""Reads a theme file and converts it to a Textual theme."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import PlainValidator
from textual.color import Color, ColorParseError
from textual.theme import Theme

from pilothouse.protocol.client.preferences import (
    ConfigProblem,
    Keyword,
    Section,
    parse_toml,
    read_text,
)

_LARGEST_BYTES = 64 * 1024
_SEMANTIC_COLOURS = ("primary", "secondary", "accent", "warning", "error", "success")


def _colour(value: Any) -> str:
    # Checked here, since a bad colour in Textual's style sheet ends the program.
    with suppress(ColorParseError, ValueError):
        colour = Color.parse(value.strip().lower() if isinstance(value, str) else "")
        if colour.a == 1 and colour.ansi is None:
            return colour.clamped.hex6
    raise ValueError(f'{value!r} is not an opaque colour; write one like "#6fb7e9" or "teal"')


Colour = Annotated[str | None, PlainValidator(_colour)]


class ThemeFile(Section):
    """The contents of a theme file. Every colour is optional."""

    format: Literal[1] = 1
    base: Annotated[str | None, Keyword] = None  # the shipped theme that gives what is left out
    background: Colour = None
    surface: Colour = None
    panel: Colour = None
    selection: Colour = None
    foreground: Colour = None
    muted: Colour = None
    faint: Colour = None
    border: Colour = None
    primary: Colour = None
    secondary: Colour = None
    accent: Colour = None
    warning: Colour = None
    error: Colour = None
    success: Colour = None

    @property
    def dark(self) -> bool:
        return self.background is None or Color.parse(self.background).brightness < 0.5

    def with_defaults_from(self, base: "ThemeFile") -> "ThemeFile":
        """Return a copy that takes the colours it lacks from `base`."""
        return base.model_copy(update=self.model_dump(exclude_none=True))

    def theme(self, name: str) -> Theme:
        """Build the Textual theme. The file must be complete; see `with_defaults_from`."""
        colours = self.model_dump(exclude_none=True, exclude={"format", "base"})
        variables = {
            **{f"text-{role}": colours[role] for role in _SEMANTIC_COLOURS},
            **{shade: colours.pop(shade) for shade in ("muted", "faint") if shade in colours},
            **({"rule": colours.pop("border")} if self.border else {}),
            "block-cursor-background": colours["selection"],
            "block-cursor-foreground": colours["foreground"],
            "input-selection-background": colours.pop("selection"),
            "footer-key-foreground": colours["primary"],
        }
        return Theme(name, dark=self.dark, variables=variables, **colours)


def read_theme_file(path: Path) -> ThemeFile:
    """Parse a theme file. Raises `ConfigProblem`, which names the file and the cause."""
    if path.is_file() and path.stat().st_size > _LARGEST_BYTES:
        raise ConfigProblem(f"{path} is over {_LARGEST_BYTES // 1024} KB, too large for a theme")
    return parse_toml(ThemeFile, read_text(str(path)), str(path))
