"""Implements `pilothouse log`. It reads the journal's file, so no hub need be running."""

import argparse
import os
import sqlite3
import time
from contextlib import closing
from datetime import datetime

from pilothouse.base.failures import upstream_error
from pilothouse.base.home import Home
from pilothouse.base.text import printable
from pilothouse.protocol.timeline import Entry
from pilothouse.storage.database import DatabaseTooNew, MigratedCopy
from pilothouse.storage.journal_reader import JournalQuery, JournalReader

_POLL_SECONDS = 0.2


def print_log(home: Home, arguments: argparse.Namespace) -> int:
    """Print the rows that the arguments select, and return the exit status."""
    query = JournalQuery(
        arguments.session, arguments.agent, arguments.outcome, request_rows=arguments.json
    )
    while arguments.follow and not _journal_exists(home):
        time.sleep(_POLL_SECONDS)
    if not _journal_exists(home):
        return 0

    def show(entries: list[Entry]) -> None:
        for entry in entries:
            print(entry.model_dump_json() if arguments.json else _format_entry(entry), flush=True)

    try:
        with closing(MigratedCopy(home.database)) as database:
            journal = JournalReader(database)
            seen = journal.revision()
            show(journal.latest(query, arguments.limit or -1)[::-1])
            while arguments.follow:
                time.sleep(_POLL_SECONDS)
                after, seen = seen, journal.revision()
                show(journal.changes(query, after, seen))
    except DatabaseTooNew as error:
        raise upstream_error(str(error)) from None
    except sqlite3.Error as error:
        raise upstream_error(
            f"The journal {home.database} cannot be read: {error}. If it is damaged, a hub keeps "
            "it aside and begins a new one, as it starts or within a minute."
        ) from None
    return 0


def _journal_exists(home: Home) -> bool:
    return os.path.exists(home.database) and home.was_used


def _format_entry(entry: Entry) -> str:
    when = datetime.fromtimestamp(entry.at).strftime("%Y-%m-%d %H:%M:%S")
    who = "  ".join(filter(None, [entry.agent, entry.session]))
    nesting = "↳ " if entry.parent else ""
    line = f"{when}  {entry.outcome:9}  {who}  {nesting}{entry.summary}"
    if entry.by:
        line += f"  (by {entry.by})"
    elif entry.kind == "call" and entry.outcome != "ok" and entry.detail:
        line += f": {entry.detail.splitlines()[0]}"
    return printable(line).replace("\n", "↵")
