"""Stores remembered targets, and the results of their lookups, in `intents.db`."""

import math
import time
from collections import Counter
from contextlib import suppress
from dataclasses import astuple, dataclass
from typing import Literal

from pydantic import ValidationError

from pilothouse.features.healing.attempts import Reason
from pilothouse.features.healing.fingerprint import SCHEMA, Fingerprint
from pilothouse.protocol.state import CacheMetrics
from pilothouse.storage.clock import Clock
from pilothouse.storage.database import Database

KEPT_DAYS = 30
METRICS_DAYS = 7
_MAX_ENTRIES = 20_000
_MAX_LOOKUPS = 200_000
_DAY = 86400
MIGRATIONS = [
    """
    CREATE TABLE targets (
        host TEXT NOT NULL,
        intent TEXT NOT NULL,
        action TEXT NOT NULL,
        schema INTEGER NOT NULL,
        fingerprint TEXT NOT NULL,
        used_at REAL NOT NULL,
        PRIMARY KEY (host, intent, action)
    );
    CREATE TABLE lookups (
        id INTEGER PRIMARY KEY,
        at REAL NOT NULL,
        result TEXT NOT NULL,
        source TEXT,
        healed INTEGER NOT NULL,
        false_heal INTEGER NOT NULL,
        milliseconds REAL NOT NULL
    );
    """
]
_KEY = "host = ? AND intent = ? AND action = ?"
_COUNTED = "at > ? AND typeof(milliseconds) = 'real'"

Result = Literal["valid", "rejected", "miss"]


@dataclass(frozen=True)
class Key:
    """Identifies a remembered target."""

    host: str
    intent: str
    action: str


@dataclass(frozen=True)
class Lookup:
    """Records how one resolution went, for the metrics."""

    result: Result
    source: str | None
    healed: bool
    false_heal: bool
    milliseconds: float


class Cache:
    """Reads and writes remembered targets, and counts lookups."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self.database = database
        self._clock = clock

    def get(self, key: Key) -> Fingerprint | Reason | None:
        """Returns the fingerprint, `Reason.SCHEMA` if it is unreadable, or None if it is absent."""
        rows = self.database.execute(
            f"SELECT schema, fingerprint FROM targets WHERE {_KEY} AND used_at > ?",
            (*astuple(key), self._since(KEPT_DAYS)),
        )
        if rows and rows[0]["schema"] == SCHEMA:
            with suppress(ValidationError):
                return Fingerprint.model_validate_json(rows[0]["fingerprint"])
        return Reason.SCHEMA if rows else None

    def put(self, key: Key, fingerprint: Fingerprint) -> None:
        self.database.execute(
            "REPLACE INTO targets VALUES (?, ?, ?, ?, ?, ?)",
            (*astuple(key), SCHEMA, fingerprint.model_dump_json(), time.time()),
        )

    def forget(self, host: str, intent: str) -> list[str]:
        """Deletes an intent's targets on a host, and returns the actions that they were for."""
        rows = self.database.execute(
            "DELETE FROM targets WHERE host = ? AND intent = ? RETURNING action", (host, intent)
        )
        return sorted(action for (action,) in rows)

    def keys(self, host: str) -> dict[Key, float]:
        """Returns a host's usable keys, each with the time at which it expires."""
        rows = self.database.execute(
            "SELECT intent, action, used_at FROM targets WHERE host = ? AND used_at > ?"
            " AND typeof(used_at) = 'real'"
            " AND NOT instr(fingerprint, '\"disproved\":true') ORDER BY intent, action",
            (host, self._since(KEPT_DAYS)),
        )
        return {Key(host, intent, action): at + KEPT_DAYS * _DAY for intent, action, at in rows}

    def count(self, lookup: Lookup) -> None:
        """Records a lookup for the metrics."""
        self.database.execute(
            "INSERT INTO lookups VALUES (NULL, ?, ?, ?, ?, ?, ?)", (time.time(), *astuple(lookup))
        )

    def prune(self) -> None:
        """Deletes expired targets and lookups, and the oldest ones beyond the size limits."""
        self.database.execute(
            "DELETE FROM targets WHERE used_at < ? OR rowid IN"
            " (SELECT rowid FROM targets ORDER BY used_at DESC LIMIT -1 OFFSET ?)",
            (self._since(KEPT_DAYS), _MAX_ENTRIES),
        )
        self.database.execute(
            "DELETE FROM lookups WHERE at < ? OR id <= (SELECT max(id) FROM lookups) - ?",
            (self._since(METRICS_DAYS), _MAX_LOOKUPS),
        )

    def metrics(self) -> CacheMetrics:
        """Summarises the lookups of the last `METRICS_DAYS`."""
        since = (self._since(METRICS_DAYS),)
        results, sources, totals = Counter[str](), Counter[str](), Counter[str]()
        for result, source, count, heals, false_heals, spent in self.database.execute(
            "SELECT result, source, count(*), sum(healed), sum(false_heal), sum(milliseconds)"
            f" FROM lookups WHERE {_COUNTED} GROUP BY result, source",
            since,
        ):
            results[result] += count
            sources[source or "unresolved"] += count
            totals.update(heals=heals, false_heals=false_heals, spent=spent)
        lookups = results.total()
        slow = self.database.execute(
            f"SELECT milliseconds FROM lookups WHERE {_COUNTED} ORDER BY 1 DESC LIMIT 1 OFFSET ?",
            (*since, lookups - math.ceil(lookups * 0.95)),
        )
        return CacheMetrics(
            days=METRICS_DAYS,
            lookups=lookups,
            valid_hits=results["valid"],
            rejected_hits=results["rejected"],
            misses=results["miss"],
            sources=dict(sources.most_common()),
            heals=totals["heals"],
            false_heals=totals["false_heals"],
            hit_rate=round(results["valid"] / lookups, 4) if lookups else None,
            heal_rate=round(totals["heals"] / lookups, 4) if lookups else None,
            mean_ms=round(totals["spent"] / lookups, 1) if lookups else None,
            p95_ms=round(slow[0][0], 1) if slow else None,
        )

    def _since(self, days: int) -> float:
        return self._clock.cutoff(days * _DAY)
