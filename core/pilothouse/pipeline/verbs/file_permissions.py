"""Decides which files a caller may use freely, and which need the effect class `files`."""

import os
import tempfile
from pathlib import Path

from pilothouse.base.effects import Effect, Permission
from pilothouse.storage.outputs import Outputs

REPLACES = "replaces a file that Pilothouse did not write"
DOTTED = "a dot file, or in a dot folder"


def to_write(path: Path, folder: Path, outputs: Outputs | None) -> list[Permission]:
    """Returns the permission needed to write a file, if any. `folder` is the caller's.

    The reason is part of the permission, so a new reason asks again.
    """
    real = Path(os.path.realpath(path))
    # Under both names: `.bashrc` may be a link to `dotfiles/bashrc`, and `hooks` to `.git/hooks`.
    dotted = any(_is_dotted(each, folder) for each in (path, real))
    replaces = os.path.isfile(real) and not (outputs and outputs.is_own(real))
    reasons = [reason for reason, holds in ((DOTTED, dotted), (REPLACES, replaces)) if holds]
    if not reasons and is_free(real, folder):
        return []
    return [
        Permission(Effect.FILES, subject=str(real), note="; ".join(reasons), replaces_file=replaces)
    ]


def is_free(path: Path, folder: Path) -> bool:
    """Whether the path leads into the caller's folder or the temp folder."""
    real = Path(os.path.realpath(path))
    return any(real.is_relative_to(os.path.realpath(each)) for each in _free_folders(folder))


def _free_folders(folder: Path) -> list[Path]:
    # Some MCP hosts start their servers in the root, which is nobody's own folder.
    named = (folder, tempfile.gettempdir(), "/tmp")
    return [Path(each) for each in named if os.path.realpath(each) != "/"]


def _is_dotted(path: Path, folder: Path) -> bool:
    """Whether the path has a dot file or folder, not counting those above a free folder."""
    bases = [name for each in _free_folders(folder) for name in (each, os.path.realpath(each))]
    inner = [path.relative_to(base).parts for base in bases if path.is_relative_to(base)]
    return any(part.startswith(".") for part in min(inner, key=len, default=path.parts))
