"""Everything that one hub holds, wired together."""

import time
from pathlib import Path

from pilothouse.base.concurrency import Beacon
from pilothouse.base.home import Home
from pilothouse.browser.launch.pool import BrowserPool
from pilothouse.config.reloader import LiveConfig
from pilothouse.features.electron.launches import Launches
from pilothouse.features.healing import cache
from pilothouse.features.healing.contracts import Contracts
from pilothouse.features.links.address import Address
from pilothouse.features.links.registry import Links
from pilothouse.features.managed.service import Leases
from pilothouse.features.recording.service import Recordings
from pilothouse.features.recording.store import Shelf
from pilothouse.features.search.service import WebSearch
from pilothouse.features.tasks.restrictions import Seclusion
from pilothouse.features.tasks.service import Tasks
from pilothouse.features.watching.service import Watchlist
from pilothouse.sessions.grants import Grants
from pilothouse.sessions.helm import Helm
from pilothouse.sessions.manager import Fleet
from pilothouse.sessions.permissions import Checkpoint
from pilothouse.sessions.requests import Tickets
from pilothouse.sessions.restore import Continuity
from pilothouse.sessions.session import Session
from pilothouse.storage.clock import Clock
from pilothouse.storage.database import Database
from pilothouse.storage.journal import Journal
from pilothouse.storage.outputs import Outputs
from pilothouse.storage.pauses import Pauses
from pilothouse.storage.secret_store import SecretStore
from pilothouse.storage.temp_files import Scratch
from pilothouse.storage.vault import Vault


class Harbour:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.started_at = time.time()
        self.beacon = beacon = Beacon()
        self.config = config = LiveConfig(home, beacon)
        self.database = Database(home.database, expected=home.was_used)
        self.journal = Journal(self.database, beacon.flash)
        self.journal.take_over()
        pauses = Pauses(self.database)
        self.clock = Clock(home.state_folder, self.journal.last_written_at())
        self.problems: list[str] = []  # see hub/problems.py
        self.intents = cache.Cache(Database(home.intents_database, cache.MIGRATIONS), self.clock)
        self.intents.database.execute("SELECT 1")  # a file from a newer release is refused now
        self.contracts = Contracts(Path(home.contracts_folder))
        self.vault = Vault(home.state_folder, self.clock)
        self.secrets = SecretStore(self.vault)
        self.scratch = Scratch()
        self.outputs = Outputs(home.state_folder)
        self.search = WebSearch(config)
        self.launches = Launches(home, beacon)
        self.grants = Grants(self.database, beacon)
        self.tickets = Tickets(config, self.journal, beacon)
        self.helm = Helm(self.tickets, self.journal, pauses, beacon)
        self.links = Links(Address(config, beacon), beacon)
        pool = BrowserPool(Path(home.state_folder, "browsers"))
        self.audience: set[str] = set()  # every console, the read-only ones too
        self.watched = Watchlist(config, pool.driver, self.audience, beacon)
        address = self.links.address
        self.checkpoint = Checkpoint(
            home, config, self.grants, address.is_own, self.watched.owns, address.patterns
        )
        pool.follow(self.checkpoint, beacon)
        self.recordings = Recordings(
            Shelf(home.state_folder), config, self.checkpoint, self.outputs, beacon
        )
        self.continuity = Continuity(self.vault)
        self.fleet = Fleet(
            pool,
            config,
            self.tickets,
            self.grants,
            self.continuity,
            beacon,
            self.checkpoint.passage,
            self.secrets,
        )
        self.managed = Leases(self.fleet, self.tickets, self.links, self.recordings, self.vault)
        self.tasks = Tasks(self.helm, self.journal, self.vault, beacon)
        self.seclusion = Seclusion(self.managed, self.recordings)

    def in_sight(self, name: str) -> Session | None:
        """For the operator alone, since it may be a watched one."""
        return self.fleet.sessions.get(name) or self.watched.sessions.get(name)

    def expire_tickets(self) -> None:
        for ticket in list(self.tickets.pending.values()):
            session = self.fleet.sessions.get(ticket.info.session)
            under_way = ticket.info.kind == "handoff" and session and session.helm
            if time.time() >= ticket.info.expires_at and not under_way:
                self.tickets.settle(ticket, "expired")

    async def close(self) -> None:
        await self.tasks.close()
        self.recordings.end_all()
        await self.managed.stop()
        # `pilothouse stop` waits for as long as the lock's date shows progress.
        await self.fleet.stop(Path(self.home.hub_lock).touch)
        await self.secrets.save()
        await self.launches.stop()
        await self.recordings.close(Path(self.home.hub_lock).touch)
        self.journal.settle_leftovers()
        self.database.close()
        self.intents.database.close()
        self.outputs.database.close()
        self.scratch.close()
