"""Saves the operator's choice of theme for the next console."""

import json
from pathlib import Path

from pilothouse.protocol.client.preferences import write_private

VERSION = 1


class NewerChoiceFile(Exception):
    """The file was written by a newer release, and must not be overwritten."""


def load_choice(path: Path) -> str | None:
    """Return the saved theme's name, or None if the file is missing or damaged."""
    try:
        saved = json.loads(path.read_bytes())
        if saved["version"] > VERSION:
            raise NewerChoiceFile(f"{path} is from a newer release of Pilothouse")
        return str(saved["theme"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def save_choice(path: Path, theme: str) -> None:
    """Save a theme's name. Raises `NewerChoiceFile` or `OSError`."""
    load_choice(path)  # so that a newer release's file is refused, not rewritten
    saved = json.dumps({"version": VERSION, "theme": theme}) + "\n"
    write_private(path, saved.encode())
