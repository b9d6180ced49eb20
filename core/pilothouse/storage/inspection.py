"""Finds what is wrong in the state folder. It changes nothing, and needs no hub."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from pilothouse.base.home import Home
from pilothouse.storage.database import (
    DatabaseTooNew,
    ReadOnlyDatabase,
    damaged_copies,
    is_damage,
    is_missing,
)
from pilothouse.storage.pauses import LOST, PAUSES_FILE_SINCE, pauses_file, read_pauses


def folder_problems(home: Home) -> list[str]:
    """List the problems that file names show. This is cheap, so a hub can check often."""
    problems = [
        f"{Path(path).name} was damaged or deleted, and a new one was begun. "
        f"What was left is {damaged_copy}; delete it to clear this."
        for path in (home.database, home.intents_database)
        for damaged_copy in damaged_copies(path)
    ]
    return problems + [
        f"{folder} holds another hub's state, and {home.state_folder} is in use. "
        "Run `pilothouse stop`, and move away the one that you do not want."
        for folder in home.other_state_folders()
    ]


def stored_problems(home: Home) -> list[str]:
    """List the problems of the folder, the databases and the pauses, by reading them."""
    problems, version = folder_problems(home), 0
    for path in (home.database, home.intents_database):
        if is_missing(path) and not (path == home.database and home.was_used):
            continue
        try:
            with closing(ReadOnlyDatabase(path)) as database:
                intact = (
                    not is_missing(path) and database.execute("PRAGMA quick_check")[0][0] == "ok"
                )
                version = database.found_version if intact and path == home.database else version
        except DatabaseTooNew as error:
            problems.append(f"{error}.")
            continue
        except sqlite3.Error as error:
            if not is_damage(error):
                problems.append(f"{path} cannot be read: {error}.")
                continue
            intact = False
        if not intact:
            problems.append(f"{path} is damaged or missing. Restore it, or a hub begins a new one.")
    try:
        pauses = read_pauses(file := pauses_file(home.database))
    except DatabaseTooNew as error:
        return [*problems, f"{error}."]
    expected = os.path.exists(file) or (home.was_used and not 0 < version < PAUSES_FILE_SINCE)
    lost = pauses.lost if pauses else expected
    return [*problems, LOST] if lost else problems
