"""Scans files for secrets. A file cannot be masked without damage, so it is withheld whole."""

import bz2
import gzip
import lzma
import re
import time
import zipfile
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from functools import partial
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import cast

import anyio.to_thread

from pilothouse.redaction.passages import passages_of
from pilothouse.redaction.session_secrets import PrivateValues
from pilothouse.redaction.shapes import shaped_secrets
from pilothouse.redaction.typed import TypedValue
from pilothouse.redaction.worker import run_in_child

MAX_BYTES = 64 * 2**20  # of a file, and again of all that is unpacked from it
MAX_SECONDS = 10
MAX_LAYERS = 3
_PIECE_BYTES = 2**20
_OVERLAP_BYTES = 2**16  # so that no value is missed for lying across two pieces

_ZIP = b"PK\x03\x04"
_COMPRESSED: dict[bytes, Callable[[BytesIO], BufferedIOBase]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
_OTHER_ARCHIVES = (b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07", b"\x28\xb5\x2f\xfd")  # the last is zstd
_PDF_STREAM = re.compile(rb"stream\r?\n(.*?)(?:endstream|\Z)", re.DOTALL)
_TAG = re.compile(r"<[^<>]*+>")


class WithholdReason(StrEnum):
    """Says why a file may not be handed over. Each value completes a sentence about the file."""

    SECRET = "holds a secret"
    TOO_LARGE = "is too large to search for secrets"
    UNREADABLE = "cannot be unpacked to search for secrets"


async def scan_file(path: Path, private: PrivateValues) -> WithholdReason | None:
    """Scan a file for the private values, in a child process. None means that it is clean."""
    work = partial(_scan_file, path, list(private))
    found = await anyio.to_thread.run_sync(run_in_child, work, abandon_on_cancel=True)
    return cast(WithholdReason | None, found)


async def scan_bodies(bodies: list[bytes], private: PrivateValues) -> list[WithholdReason | None]:
    """Scan each body for the private values and for tokens, in a child process."""
    work = partial(_scan_bodies, bodies, list(private))
    found = await anyio.to_thread.run_sync(run_in_child, work, abandon_on_cancel=True)
    return cast(list[WithholdReason | None], found)


def _scan_file(path: Path, private: list[TypedValue]) -> WithholdReason | None:
    if path.stat().st_size > MAX_BYTES:
        return WithholdReason.TOO_LARGE
    return SecretScanner(private).scan(path.read_bytes())


def _scan_bodies(bodies: list[bytes], private: list[TypedValue]) -> list[WithholdReason | None]:
    return list(map(SecretScanner(private, tokens=True).scan, bodies))


class _ScanStopped(Exception):
    """Raised when a scan cannot be finished."""

    def __init__(self, reason: WithholdReason) -> None:
        self.reason = reason


class SecretScanner:
    """Scans content and the archives in it. All its scans share one limit of time and bytes."""

    def __init__(self, private: Sequence[TypedValue], *, tokens: bool = False) -> None:
        self._private = private
        self._tokens = tokens
        self._bytes_left = MAX_BYTES
        self._deadline = time.monotonic() + MAX_SECONDS

    def scan(self, content: bytes) -> WithholdReason | None:
        """Return why `content` must be withheld, or None if it holds no secret."""
        try:
            found = any(map(self._holds_secret, self._layers(content, MAX_LAYERS)))
        except _ScanStopped as stopped:
            return stopped.reason
        return WithholdReason.SECRET if found else None

    def _layers(self, content: bytes, depth: int) -> Iterator[bytes]:
        yield content
        for inner in self._unpacked(content):
            if not depth:
                raise _ScanStopped(WithholdReason.UNREADABLE)
            yield from self._layers(inner, depth - 1)

    def _unpacked(self, content: bytes) -> Iterator[bytes]:
        if content.startswith(_OTHER_ARCHIVES):
            raise _ScanStopped(WithholdReason.UNREADABLE)
        try:
            for read in _readers(content):
                self._bytes_left -= len(inner := read(self._bytes_left + 1))
                if self._bytes_left < 0:
                    raise _ScanStopped(WithholdReason.TOO_LARGE)
                yield inner
        except _ScanStopped:
            raise
        except Exception:  # a damaged or encrypted archive raises any of a dozen kinds
            raise _ScanStopped(WithholdReason.UNREADABLE) from None

    def _holds_secret(self, content: bytes) -> bool:
        for start in range(0, len(content) or 1, _PIECE_BYTES):
            piece = content[start : start + _PIECE_BYTES + _OVERLAP_BYTES]
            for text, is_text in _decodings(piece, content[:2]):
                if self._tokens and any(shaped_secrets(text, from_page=False)):
                    return True
                if is_text and any(passages_of(tuple(self._private)).spans(text)):
                    return True
                for value in self._private:
                    if time.monotonic() > self._deadline:
                        raise _ScanStopped(WithholdReason.TOO_LARGE)
                    # A short value would turn up in binary data by chance, as it would in a page.
                    if any(value.spans(text, from_page=not is_text, drafts=False)):
                        return True
        return False


def _readers(content: bytes) -> Iterator[Callable[[int], bytes]]:
    """Yield, for each thing packed in `content`, a function that unpacks up to so many bytes."""
    if content.startswith(_ZIP):
        with zipfile.ZipFile(BytesIO(content)) as archive:
            for member in archive.infolist():
                # With any other method, `zipfile` unpacks more than it is asked for.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise _ScanStopped(WithholdReason.UNREADABLE)
                with archive.open(member) as file:
                    yield file.read
    elif content.startswith(b"%PDF-"):
        yield from (partial(_inflated, stream[1]) for stream in _PDF_STREAM.finditer(content))
    for magic, opened in _COMPRESSED.items():
        if content.startswith(magic):
            with opened(BytesIO(content)) as unpacking:
                yield unpacking.read


def _inflated(stream: bytes, most: int) -> bytes:
    try:
        return zlib.decompressobj().decompress(stream, most)
    except zlib.error:
        return b""  # a picture, or a stream that is not compressed


def _decodings(piece: bytes, beginning: bytes) -> Iterator[tuple[str, bool]]:
    """Yield the bytes decoded in each encoding that they may have, and whether that is text."""
    marked_wide = beginning in (BOM_UTF16_LE, BOM_UTF16_BE)
    encodings = ["utf-8"] if piece.isascii() else ["utf-8", "cp1252"]
    if marked_wide or b"\0" in piece:
        encodings += ["utf-16-le", "utf-16-be"]
    for encoding in encodings:
        text = piece.decode(encoding, "replace")
        is_text = "\0" not in text and (not marked_wide or encoding.startswith("utf-16"))
        yield text, is_text
        if '""' in text:  # as CSV escapes a quote
            yield text.replace('""', '"'), is_text
        if is_text and "</" in text:  # a word processor cuts a word into several elements
            yield _TAG.sub("", text), False
