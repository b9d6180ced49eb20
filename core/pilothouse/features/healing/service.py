"""Holds the hub's state for intents."""

from pathlib import Path
from weakref import WeakKeyDictionary

from pilothouse.base.home import Home
from pilothouse.base.origins import origin_of
from pilothouse.browser.tab import Tab
from pilothouse.features.healing.cache import MIGRATIONS, Cache, Key
from pilothouse.features.healing.contracts import Contracts
from pilothouse.features.healing.resolver import Selector, TargetSearch
from pilothouse.features.healing.trace import HealingTrace
from pilothouse.sessions.session import Session
from pilothouse.storage.clock import Clock
from pilothouse.storage.database import Database


class Intents:
    """Gives access to the remembered targets, the contracts, and each session's trace."""

    def __init__(self, home: Home, clock: Clock) -> None:
        self.cache = Cache(Database(home.intents_database, MIGRATIONS), clock)
        self.cache.database.execute("SELECT 1")  # a file from a newer release is refused now
        self.contracts = Contracts(Path(home.contracts_folder))
        self._traces = WeakKeyDictionary[Session, HealingTrace]()

    def new_search(self, tab: Tab, key: Key, selector: Selector | None) -> TargetSearch:
        """Prepares a search of the tab, with the remembered target and the contract's rule."""
        rule = self.contracts.rule(origin_of(tab.page.url), key.intent)
        return TargetSearch(tab.frame, key.action, selector, self.cache.get(key), rule)

    def trace_of(self, session: Session) -> HealingTrace:
        return self._traces.setdefault(session, HealingTrace(session.redactor))
