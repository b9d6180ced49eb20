"""Implements `pilothouse export`. It reads the stored files, so no hub need be running."""

import argparse
import os
from pathlib import Path

from pilothouse.base.home import Home
from pilothouse.features.export.writer import write_export


def export(home: Home, arguments: argparse.Namespace) -> tuple[object, str]:
    """Writes the file, and returns the data and the text of the result."""
    path = Path(os.path.abspath(os.path.expanduser(arguments.file)))
    written = write_export(home, path, arguments.session, arguments.since)
    text = f"Wrote {path} (rows: {written.rows:,}, pictures: {written.pictures:,})."
    if written.left_out:
        text += (
            f" To keep it quick to open, it lacks {written.left_out:,} more pictures. "
            "Narrow it with --session or --since, or export .json, which has all."
        )
    data = {"path": str(path), "rows": written.rows, "pictures": written.pictures}
    return data | {"picturesLeftOut": written.left_out}, text
