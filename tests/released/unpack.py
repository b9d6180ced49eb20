"""Copies what a release wrote, as if it had been written just now, in the test's own folder.

Records expire by age, and some name a path or a port. Only those values change, not the formats.
"""

import json
import re
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from cryptography.fernet import Fernet

from tests.released.write import FOLDER

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/replies.json"))
_TIMESTAMP = re.compile(r'(?<=": )\d{10}(?=[.,}\n])')  # the whole seconds of a JSON number


def unpack(release, folder, proxy):
    """Gives the release's `replies.json`, whose timestamps have moved with the rest."""
    shutil.copytree(release, folder, copy_function=shutil.copyfile)
    replies = json.loads((folder / "replies.json").read_text())
    seconds = int(time.time()) - replies["writtenAt"] - 1

    def redated(text):
        return _TIMESTAMP.sub(lambda found: str(int(found[0]) + seconds), text)

    state = folder / "home/state"
    cipher = Fernet((state / "vault/key").read_bytes())
    for path in state.rglob("*.enc"):
        stored = cipher.decrypt(path.read_bytes()).decode()
        if (moved := redated(stored).replace(replies["proxy"], proxy)) != stored:
            path.write_bytes(cipher.encrypt(moved.encode()))
    for path in state.rglob("*.db"):
        _redate_database(path, seconds)
    for path in state.rglob("recording.json"):  # its times stay, to agree with the spool's
        path.write_text(path.read_text().replace(str(FOLDER), str(folder)))
    for path in folder.glob("*.json"):
        path.write_text(redated(path.read_text()))
    for path in (folder / "state.json", state, *state.rglob("*")):  # git keeps no modes
        path.chmod(0o700 if path.is_dir() else 0o600)
    return json.loads((folder / "replies.json").read_text())


def _redate_database(path, seconds):
    with closing(sqlite3.connect(path)) as database, database:
        columns = database.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table' AND (c.name = 'at' OR c.name GLOB '*_at')"
        )
        for table, column in columns.fetchall():
            database.execute(f"UPDATE {table} SET {column} = {column} + ?", (seconds,))
