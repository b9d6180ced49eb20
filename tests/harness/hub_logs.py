"""Fails a test if a hub logs an error or a traceback that the test did not expect.

Every `Hub` registers its log here, and `tests/conftest.py` calls `check` after each test's
teardown. An error that a shared hub logs late is charged to the test that is running then.
"""

import logging
import re
import weakref
from contextlib import suppress
from pathlib import Path

import pytest

_TIME = r"\d{4}-\d\d-\d\d [\d:,]+"
_RECORD_START = re.compile(rf"^(?={_TIME} [A-Z]+ )", re.MULTILINE)
_ERROR = re.compile(rf"^{_TIME} (ERROR|CRITICAL) |Traceback \(most recent call last\)")

_owners = {}  # a weak reference by log path; a log is watched while its owner exists
_seen = set()
_errors = []
_expected = []
_allowed = []


def watch(path, owner):
    """Check the log at `path` after this test, and after later ones while `owner` exists."""
    _owners[str(path)] = weakref.ref(owner)


def expect_error(words):
    """Require an error with these words by the end of this test, and allow any number of them."""
    _expected.append(words)


def allow_error(words):
    """Allow errors with these words in this test, where timing decides whether there is one."""
    _allowed.append(words)


def read(path):
    """Note a log's new errors. A starting hub keeps only one earlier log, so call this between."""
    for name in (f"{path}.1", path):
        with suppress(OSError):
            scan(Path(name).read_text(errors="replace"), path)


def scan(text, source):
    """Note the errors in a log's text that were not noted before."""
    for record in _RECORD_START.split(text):
        if _ERROR.search(record) and (key := (source, record.strip())) not in _seen:
            _seen.add(key)
            _errors.append(f"{source}:\n{record.strip()}")


def check():
    """Fail if the errors since the last check are not the expected ones."""
    for path, owner in list(_owners.items()):
        read(path)
        if owner() is None:
            del _owners[path]
    errors, expected, allowed = _errors.copy(), _expected.copy(), _expected + _allowed
    for each in (_errors, _expected, _allowed):
        each.clear()
    problems = [
        f"Unexpected error in {error}"
        for error in errors
        if not any(words in error for words in allowed)
    ] + [
        f"No hub logged the expected error {words!r}"
        for words in expected
        if not any(words in error for error in errors)
    ]
    if problems:
        pytest.fail("\n\n".join(problems), pytrace=False)


class InProcessErrors(logging.Handler):
    """Notes the errors of a hub's parts that a test runs in its own process."""

    def __init__(self):
        super().__init__(logging.ERROR)

    def emit(self, record):
        _errors.append(f"this process:\n{self.format(record)}")
