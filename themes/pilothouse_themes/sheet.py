"""The shape of a theme file, and the Textual theme that it stands for."""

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
_SIGNALS = ("primary", "secondary", "accent", "warning", "error", "success")


def _colour(value: Any) -> str:
    # Checked here, since a bad colour in Textual's style sheet ends the program.
    with suppress(ColorParseError, ValueError):
        colour = Color.parse(value.strip().lower() if isinstance(value, str) else "")
        if colour.a == 1 and colour.ansi is None:
            return colour.clamped.hex6
    raise ValueError(f'{value!r} is not an opaque colour; write one like "#6fb7e9" or "teal"')


Colour = Annotated[str | None, PlainValidator(_colour)]


class Sheet(Section):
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

    def over(self, base: "Sheet") -> "Sheet":
        return base.model_copy(update=self.model_dump(exclude_none=True))

    def theme(self, name: str) -> Theme:
        colours = self.model_dump(exclude_none=True, exclude={"format", "base"})
        variables = {
            **{f"text-{signal}": colours[signal] for signal in _SIGNALS},
            **{shade: colours.pop(shade) for shade in ("muted", "faint") if shade in colours},
            **({"rule": colours.pop("border")} if self.border else {}),
            "block-cursor-background": colours["selection"],
            "block-cursor-foreground": colours["foreground"],
            "input-selection-background": colours.pop("selection"),
            "footer-key-foreground": colours["primary"],
        }
        return Theme(name, dark=self.dark, variables=variables, **colours)


def read_sheet(path: Path) -> Sheet:
    if path.is_file() and path.stat().st_size > _LARGEST_BYTES:
        raise ConfigProblem(f"{path} is over {_LARGEST_BYTES // 1024} KB, too large for a theme")
    return parse_toml(Sheet, read_text(str(path)), str(path))
