"""Reads and completes the paths that the operator types, pastes or drags into the file prompt."""

import glob
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice, takewhile
from urllib.parse import unquote, urlsplit

_MAX_ENTRIES = 20_000  # that are read from one folder
# As a shell reads a word, except that a quote may still be open.
_PART = re.compile(r"""'([^']*)'?|"((?:\\.|[^"])*)"?|\\(.?)|([^\s'"\\]+)""", re.DOTALL)
_WORD = re.compile(f"(?:{_PART.pattern})+", re.DOTALL)


@dataclass(frozen=True)
class Completion:
    """Holds the names that can finish the last path of a line."""

    head: str  # the line up to that name, with the path's folder
    typed: str  # the start of the name
    names: list[str]  # a folder's ends with a slash

    @property
    def shared(self) -> str:
        """The start that all the names have, or what was typed if that is longer."""
        columns = takewhile(lambda each: len(set(each)) == 1, zip(*self.names, strict=False))
        return max("".join(each[0] for each in columns), self.typed, key=len)

    def line(self, name: str) -> str:
        return self.head + escape(name)


def escape(path: str) -> str:
    """Write a path so that it reads as one word."""
    return re.sub(r"""([\s'"\\])""", r"\\\1", path)


def split_words(line: str) -> list[str]:
    return [_unquote(word[0]) for word in _WORD.finditer(line)]


def paths_in(line: str) -> list[str]:
    """Return the paths that a line names. One alone, or one to a row, needs no quotes."""
    rows = [_local(row.strip()) for row in line.split("\n") if row.strip()]
    whole = [path for row in rows for path in _expand(row)]
    if all(map(os.path.lexists, whole)):
        return whole
    paths = [path for word in split_words(line) for path in _expand(_local(word))]
    is_plain = not re.search(r"""['"\\\n]""", line)
    return rows if is_plain and not any(map(os.path.lexists, paths)) else paths


def _expand(path: str) -> list[str]:
    """Return what a path's `*` matches, or else the path. No other character is special."""
    if "*" not in path or "\0" in path or os.path.lexists(path):
        return [path]
    return sorted(glob.glob("*".join(map(glob.escape, path.split("*"))))) or [path]


def complete(line: str, is_wanted: Callable[[str], bool]) -> Completion:
    """List the folders and the wanted files that the line's last path may be the start of."""
    whole = _complete("", line.lstrip(), is_wanted)
    if whole.names:
        return whole
    words = list(_WORD.finditer(line))
    if not words or words[-1].end() < len(line):
        return _complete(line, "", is_wanted)
    return _complete(line[: words[-1].start()], _unquote(words[-1][0]), is_wanted)


def _complete(head: str, path: str, is_wanted: Callable[[str], bool]) -> Completion:
    folder, slash, typed = ("~/" if path == "~" else path).rpartition("/")
    names = []
    try:
        with os.scandir(_local(folder + slash) or ".") as entries:
            for entry in islice(entries, _MAX_ENTRIES):
                is_shown = typed or not entry.name.startswith(".")
                if is_shown and entry.name.casefold().startswith(typed.casefold()):
                    names.append(entry.name + "/" * os.path.isdir(entry))
    except (OSError, ValueError):
        pass  # there is nothing to offer
    names = [name for name in names if name.endswith("/") or is_wanted(name)]
    exact = [name for name in names if name.startswith(typed)]
    return Completion(head + escape(folder + slash), typed, sorted(exact or names, key=str.lower))


def _unquote(word: str) -> str:
    parts = _PART.findall(word)
    return "".join(a + re.sub(r'\\(["\\$`])', r"\1", b) + c + d for a, b, c, d in parts)


def _local(path: str) -> str:
    """Expand `~`, and the file: address that some desktops give for a dragged file."""
    try:
        if path.startswith("file://"):
            return unquote(urlsplit(path).path, errors="surrogateescape")
        return os.path.expanduser(path)
    except ValueError:
        return path
