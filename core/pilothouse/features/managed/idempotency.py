"""Idempotency keys, with which a caller can safely repeat a call whose reply was lost.

Managed sessions, tasks and task controls each store a digest of the call's input beside its key.
"""

from pathlib import Path

from pilothouse.base.failures import invalid
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.arg_types import ArgType

_KEY_LIMIT = 200
_OTHER_INPUT = "This key was used with other input. Repeat that, or use a new key."


def _read_key(text: str, folder: Path) -> str:
    if len(arg_types.WORDS.read(text, folder)) > _KEY_LIMIT or not text.isprintable():
        raise ValueError(f"use up to {_KEY_LIMIT} printable characters")
    return text


KEY = ArgType(_read_key)


def require_same_input(stored: str, digest: str, refusal: str = _OTHER_INPUT) -> None:
    """Refuses a call whose digest differs from the one that is stored under its key."""
    if stored != digest:
        raise invalid(refusal)
