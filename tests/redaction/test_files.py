"""The search of a file for private values, in the forms that sites export."""

import bz2
import gzip
import lzma
import random
import tarfile
import zipfile
import zlib
from io import BytesIO

import pytest

from pilothouse.redaction import PrivateValues, files
from pilothouse.redaction.files import SecretScanner, WithholdReason, scan_file

PASSWORD = 'zq7"Kiel&ü2vw'


@pytest.fixture
def private():
    values = PrivateValues()
    values.add(PASSWORD, ["pw"])
    values.protect("4821")
    return values


def zipped(content, name="export.csv"):
    with zipfile.ZipFile(packed := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("first.txt", "Nothing here")
        archive.writestr(name, content)
    return packed.getvalue()


def tarred(content):
    with tarfile.open(fileobj=(packed := BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("export.csv")
        member.size = len(content)
        archive.addfile(member, BytesIO(content))
    return packed.getvalue()


def document(text):
    runs = (f"<w:t>{part.replace('&', '&amp;')}</w:t>" for part in (text[:9], text[9:]))
    return zipped("".join(runs), "word/document.xml")


FORMS = {
    "utf-8": str.encode,
    **{
        encoding: lambda text, encoding=encoding: text.encode(encoding)
        for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")
    },
    "csv": lambda text: text.replace('"', '""').encode(),
    "url": lambda text: f"https://a.test/?password={text}".encode(),
    "across two pieces": lambda text: b" " * (2**20 - 8) + text.encode(),
    "docx": document,
    "zip in zip": lambda text: zipped(zipped(text.encode("utf-16"))),
    "tar.gz": lambda text: tarred(text.encode()),
    **{
        module.__name__: lambda text, module=module: module.compress(text.encode())
        for module in (gzip, bz2, lzma)
    },
    "pdf": lambda text: b"%PDF-1.4\nstream\n" + zlib.compress(text.encode() * 9) + b"\nendstream",
}


@pytest.mark.parametrize("form", FORMS)
def test_a_private_value_is_found_in_each_form(private, form):
    assert (
        SecretScanner(list(private)).scan(FORMS[form](f"ada, {PASSWORD}\r\n"))
        is WithholdReason.SECRET
    )
    assert SecretScanner(list(private)).scan(FORMS[form]("ada, nothing\r\n")) is None


def test_files_without_one_pass(private):
    for content in (b"", random.Random(1).randbytes(300_000), b"id,148210\n"):
        assert SecretScanner(list(private)).scan(content) is None


def test_what_cannot_be_searched_is_not_passed(private, monkeypatch):
    def reason(content):
        return SecretScanner(list(private)).scan(content)

    encrypted = bytearray(zipped("text"))
    encrypted[encrypted.rindex(b"PK\1\2") + 8] |= 1
    nested = zipped(zipped(zipped(zipped("text"))))
    for content in (bytes(encrypted), nested, zipped("text")[:40], b"7z\xbc\xaf\x27\x1c"):
        assert reason(content) is WithholdReason.UNREADABLE
    assert reason(gzip.compress(bytes(files.MAX_BYTES + 1), 1)) is WithholdReason.TOO_LARGE
    monkeypatch.setattr(files, "MAX_SECONDS", -1)
    assert reason(b"text") is WithholdReason.TOO_LARGE


async def test_a_file_over_the_limit_is_not_read(private, tmp_path):
    with (path := tmp_path / "video.mp4").open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    assert await scan_file(path, private) is WithholdReason.TOO_LARGE
