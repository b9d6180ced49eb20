"""What the hub knows of intents: remembered targets, contracts, and each session's trace."""

from pathlib import Path
from weakref import WeakKeyDictionary

from pilothouse.base.home import Home
from pilothouse.features.healing.cache import MIGRATIONS, Cache
from pilothouse.features.healing.contracts import Contracts
from pilothouse.features.healing.trace import HealingTrace
from pilothouse.sessions.session import Session
from pilothouse.storage.clock import Clock
from pilothouse.storage.database import Database


class Intents:
    def __init__(self, home: Home, clock: Clock) -> None:
        self.cache = Cache(Database(home.intents_database, MIGRATIONS), clock)
        self.cache.database.execute("SELECT 1")  # a file from a newer release is refused now
        self.contracts = Contracts(Path(home.contracts_folder))
        self._traces = WeakKeyDictionary[Session, HealingTrace]()

    def trace_of(self, session: Session) -> HealingTrace:
        return self._traces.setdefault(session, HealingTrace(session.redactor))
