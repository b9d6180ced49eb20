"""Searches the JavaScript and TypeScript in the caller's folder, within file and time limits."""

import os
import stat
import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import anyio.from_thread
import anyio.to_thread

from pilothouse.base.home import Home
from pilothouse.base.text import encodable
from pilothouse.features.sources.candidates import MAX_CANDIDATES, Findings, SourceCandidate

DEFAULT_FILES = 2000
LARGEST_FILE = 512 * 1024
LONGEST_LINE = 2000  # a longer one is minified
_MAX_ENTRIES = 100_000
_TIME_LIMIT_SECONDS = 10
_SUFFIXES = (".ts", ".tsx", ".js", ".jsx")
_NOT_SOURCE = frozenset(
    {"node_modules", "bower_components", "jspm_packages", "vendor", "venv", "site-packages"}
    | {"dist", "build", "out", "target", "coverage", "storybook-static"}
)

# Takes a file's name, a line's number and its text, and yields the candidates on that line.
Matcher = Callable[[str, int, str], Iterator[SourceCandidate]]


async def scan_workspace(folder: Path, home: Home, max_files: int, match: Matcher) -> Findings:
    """Applies `match` to each line of the folder's sources, in a thread.

    Pilothouse's own files are skipped.
    """
    return await anyio.to_thread.run_sync(_Scan(folder, home).run, max_files, match)


class _Scan:
    def __init__(self, folder: Path, home: Home) -> None:
        self._root = os.path.realpath(folder)
        self._home = home
        self._findings = Findings()
        self._deadline = time.monotonic() + _TIME_LIMIT_SECONDS

    def run(self, max_files: int, match: Matcher) -> Findings:
        findings = self._findings
        if self._root == "/":  # some MCP hosts start their servers there
            return Findings([], ["The caller's folder is the root, so it was not scanned."])
        unread = 0
        try:
            for count, path in enumerate(self._sources()):
                if count == max_files:
                    findings.limitations.append(f"The scan stopped after {max_files} files.")
                    break
                if (text := _read(path)) is None:
                    unread += 1
                else:
                    findings.candidates += islice(self._matches(path, text, match), MAX_CANDIDATES)
        except TimeoutError:
            findings.limitations.append(f"The scan stopped after {_TIME_LIMIT_SECONDS} s.")
        if unread:
            findings.limitations.append(f"Files that are too large or unreadable: {unread}.")
        return findings

    def _matches(self, path: str, text: str, match: Matcher) -> Iterator[SourceCandidate]:
        name = encodable(os.path.relpath(path, self._root))
        for number, line in enumerate(text.split("\n"), 1):
            if time.monotonic() > self._deadline:
                raise TimeoutError
            if len(line) <= LONGEST_LINE:
                yield from match(name, number, line)

    def _sources(self) -> Iterator[str]:
        """Yields the source files, shallow ones first, so that no deep folder uses up the limit."""
        folders, left = deque([self._root]), _MAX_ENTRIES
        while folders and left:
            anyio.from_thread.check_cancelled()
            if time.monotonic() > self._deadline:
                raise TimeoutError
            entries = self._entries(folders.popleft(), left)
            left -= len(entries)
            for entry in entries:
                if entry.is_symlink() or entry.name.startswith(".") or entry.name in _NOT_SOURCE:
                    continue
                if entry.is_dir() and not self._home.holds(entry.path):
                    folders.append(entry.path)
                elif entry.name.endswith(_SUFFIXES) and not self._home.holds(entry.path):
                    yield entry.path
        if not left:
            self._findings.limitations.append(f"The scan stopped after {_MAX_ENTRIES} entries.")

    def _entries(self, folder: str, limit: int) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as listing:
                return sorted(islice(listing, limit), key=lambda entry: entry.name)
        except OSError:
            self._findings.limitations.append("A folder could not be read.")
            return []


def _read(path: str) -> str | None:
    """Returns a file's text, or None if it is unreadable, too large or not a regular file."""

    def opener(name: str, flags: int) -> int:
        return os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK)  # a pipe would never open

    try:
        with open(path, "rb", opener=opener) as file:
            status = os.fstat(file.fileno())
            if stat.S_ISREG(status.st_mode) and status.st_size <= LARGEST_FILE:
                return file.read(LARGEST_FILE).decode("utf-8-sig", errors="replace")
    except OSError:
        pass
    return None
