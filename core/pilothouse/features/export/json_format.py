"""Writes an export as one JSON object, with a line for each row and each picture."""

import json
from collections.abc import Iterable, Iterator
from typing import TextIO

from pilothouse import __version__
from pilothouse.features.export.selection import ExportCounts, ExportSelection

VERSION = 1
SIGNATURE = '{"format": "pilothouse-export", '


def write(selection: ExportSelection, file: TextIO) -> ExportCounts:
    head = {
        "version": VERSION,
        "pilothouse": __version__,
        "exported_at": selection.made_at,
        "session": selection.session,
        "since": selection.since,
    }
    file.write(f'{SIGNATURE}{json.dumps(head)[1:-1]},\n"rows": [')
    rows = _write_items(file, _rows(selection))
    file.write('\n],\n"pictures": {')
    pictures = _write_items(file, _pictures(selection))
    file.write("\n}}\n")
    return ExportCounts(rows, pictures)


def _write_items(file: TextIO, items: Iterable[str]) -> int:
    count = 0
    for count, item in enumerate(items, 1):
        file.write(f"{',' if count > 1 else ''}\n{item}")
    return count


def _rows(selection: ExportSelection) -> Iterator[str]:
    for row in selection.rows:
        moment = selection.moments.get(row.id)
        words = {"what": row.what, "actor": row.actor, "status": row.status}
        yield json.dumps(row.model_dump() | words | {"moment": moment and moment.model_dump()})


def _pictures(selection: ExportSelection) -> Iterator[str]:
    for id in dict.fromkeys(row.picture for row in selection.rows):
        if picture := selection.pictures.get(id):
            yield f"{json.dumps(id)}: {picture.model_dump_json(exclude={'layer'})}"
