"""Colour themes for the console, one TOML file each. The keys are those of Textual's `Theme`."""

import tomllib
from importlib.resources import files
from typing import Any

DEFAULT = "pilothouse-night"


def shipped() -> list[dict[str, Any]]:
    sheets = (entry for entry in files(__name__).iterdir() if entry.name.endswith(".toml"))
    return [tomllib.loads(sheet.read_text(encoding="utf-8")) for sheet in sheets]
