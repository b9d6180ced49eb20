"""The theme that the operator chose, kept for the next console."""

import json
import os
from pathlib import Path

VERSION = 1


class NewerMemory(Exception):
    pass


def recall(path: Path) -> str | None:
    """A damaged file counts as none, since it held no more than one choice."""
    try:
        memory = json.loads(path.read_bytes())
        if memory["version"] > VERSION:
            raise NewerMemory(f"{path} is from a newer release of Pilothouse")
        return str(memory["theme"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def remember(path: Path, theme: str) -> None:
    recall(path)  # so that a newer release's file is refused, not rewritten
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps({"version": VERSION, "theme": theme}) + "\n", "utf-8")
    draft.replace(path)
