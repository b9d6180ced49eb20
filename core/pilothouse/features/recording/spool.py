"""Reads and writes the spool: a recording's frames, in a file that can be cut off at any byte.

After a line with the version come entries. Each has a checksum, so reading ends at the first that
was not written whole. Version 1 had only pictures, blanks, and ticks without a payload.
"""

import json
import os
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

HEADER = b"pilothouse spool 2\n"
_READABLE_HEADERS = (b"pilothouse spool 1\n", HEADER)
_CHECKSUM = struct.Struct("<I")
_FIELDS = struct.Struct("<BddI")
OVERHEAD = _CHECKSUM.size + _FIELDS.size  # of each entry


class SpoolEntryKind(IntEnum):
    """Says what an entry is. A picture's payload is a JPEG, and any other is JSON."""

    PICTURE = 1
    BLANK = 2  # from here on, the page may not be shown
    TICK = 3  # gives a still page its length, and has the idle seconds that were left out so far
    VIEWPORT = 4  # has the width in CSS pixels of the pictures that follow
    POINTER = 5  # has a `PointerMark`
    STEP = 6  # has a `StepMark`


@dataclass(frozen=True)
class SpoolEntry:
    """One picture, or one mark on the video's clock."""

    kind: SpoolEntryKind
    at: float  # seconds into the video
    wall: float  # seconds since the epoch
    payload: bytes = b""

    @property
    def value(self) -> Any:
        return json.loads(self.payload or "null")

    def pack(self) -> bytes:
        body = _FIELDS.pack(self.kind, self.at, self.wall, len(self.payload)) + self.payload
        return _CHECKSUM.pack(zlib.crc32(body)) + body


class UnreadableSpool(Exception):
    """Reports that a spool does not begin with a header that this release knows."""


def create(path: Path) -> None:
    path.touch(0o600)
    path.write_bytes(HEADER)


def append(path: Path, packed: list[bytes]) -> None:
    with path.open("ab") as file:
        file.writelines(packed)


def read(path: Path) -> Iterator[SpoolEntry]:
    """Yields a spool's entries, up to the first that is damaged."""
    with path.open("rb") as file:
        if file.read(len(HEADER)) not in _READABLE_HEADERS:
            raise UnreadableSpool("its frames were spooled by a newer release, or are damaged")
        size = os.fstat(file.fileno()).st_size
        while size - file.tell() >= OVERHEAD:
            (checksum,) = _CHECKSUM.unpack(file.read(_CHECKSUM.size))
            fields = file.read(_FIELDS.size)
            kind, at, wall, length = _FIELDS.unpack(fields)
            payload = file.read(min(length, size))
            if zlib.crc32(payload, zlib.crc32(fields)) != checksum:
                return
            yield SpoolEntry(SpoolEntryKind(kind), at, wall, payload)
