"""Everything that one hub holds, wired together."""

import time
from pathlib import Path

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.base.home import Home
from pilothouse.browser.launch.pool import BrowserPool
from pilothouse.config.reloader import LiveConfig
from pilothouse.features.electron.launches import Launches
from pilothouse.features.healing import cache
from pilothouse.features.healing.contracts import Contracts
from pilothouse.features.links.address import Address
from pilothouse.features.links.registry import Links
from pilothouse.features.managed.service import ManagedSessions
from pilothouse.features.recording.service import Recordings
from pilothouse.features.recording.store import RecordingStore
from pilothouse.features.search.service import WebSearch
from pilothouse.features.tasks.protected_sessions import ProtectedSessionRules
from pilothouse.features.tasks.service import Tasks
from pilothouse.features.watching.service import WatchedSessions
from pilothouse.sessions.grants import Grants
from pilothouse.sessions.helm import Helm
from pilothouse.sessions.manager import SessionManager
from pilothouse.sessions.permissions import PermissionChecker
from pilothouse.sessions.requests import OperatorRequests
from pilothouse.sessions.restore import SessionRestore
from pilothouse.sessions.session import Session
from pilothouse.storage.clock import Clock
from pilothouse.storage.database import Database
from pilothouse.storage.journal import Journal
from pilothouse.storage.outputs import Outputs
from pilothouse.storage.pauses import Pauses
from pilothouse.storage.secret_store import SecretStore
from pilothouse.storage.temp_files import TempFiles
from pilothouse.storage.vault import Vault


class Core:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.started_at = time.time()
        self.changes = changes = ChangeSignal()
        self.config = config = LiveConfig(home, changes)
        self.database = Database(home.database, expected=home.was_used)
        self.journal = Journal(self.database, changes.notify)
        self.journal.take_over()
        pauses = Pauses(self.database)
        self.clock = Clock(home.state_folder, self.journal.last_written_at())
        self.problems: list[str] = []  # see hub/problems.py
        self.intents = cache.Cache(Database(home.intents_database, cache.MIGRATIONS), self.clock)
        self.intents.database.execute("SELECT 1")  # a file from a newer release is refused now
        self.contracts = Contracts(Path(home.contracts_folder))
        self.vault = Vault(home.state_folder, self.clock)
        self.secrets = SecretStore(self.vault)
        self.scratch = TempFiles()
        self.outputs = Outputs(home.state_folder)
        self.search = WebSearch(config)
        self.launches = Launches(home, changes)
        self.grants = Grants(self.database, changes)
        self.requests = OperatorRequests(config, self.journal, changes)
        self.helm = Helm(self.requests, self.journal, pauses, changes)
        self.links = Links(Address(config, changes), changes)
        pool = BrowserPool(Path(home.state_folder, "browsers"))
        self.audience: set[str] = set()  # every console, the read-only ones too
        self.watched = WatchedSessions(config, pool.driver, self.audience, changes)
        address = self.links.address
        self.permissions = PermissionChecker(
            home, config, self.grants, address.is_own, self.watched.owns, address.patterns
        )
        pool.follow(self.permissions, changes)
        self.recordings = Recordings(
            RecordingStore(home.state_folder), config, self.permissions, self.outputs, changes
        )
        self.restore = SessionRestore(self.vault)
        self.sessions = SessionManager(
            pool,
            config,
            self.requests,
            self.grants,
            self.restore,
            changes,
            self.permissions.page_request,
            self.secrets,
        )
        self.managed = ManagedSessions(
            self.sessions, self.requests, self.links, self.recordings, self.vault
        )
        self.tasks = Tasks(self.helm, self.journal, self.vault, changes)
        self.seclusion = ProtectedSessionRules(self.managed, self.recordings)

    def in_sight(self, name: str) -> Session | None:
        """For the operator alone, since it may be a watched one."""
        return self.sessions.all.get(name) or self.watched.sessions.get(name)

    def expire_requests(self) -> None:
        for request in list(self.requests.pending.values()):
            session = self.sessions.all.get(request.info.session)
            under_way = request.info.kind == "handoff" and session and session.helm
            if time.time() >= request.info.expires_at and not under_way:
                self.requests.settle(request, "expired")

    async def close(self) -> None:
        await self.tasks.close()
        self.recordings.end_all()
        await self.managed.stop()
        # `pilothouse stop` waits for as long as the lock's date shows progress.
        await self.sessions.stop(Path(self.home.hub_lock).touch)
        await self.secrets.save()
        await self.launches.stop()
        await self.recordings.close(Path(self.home.hub_lock).touch)
        self.journal.settle_leftovers()
        self.database.close()
        self.intents.database.close()
        self.outputs.database.close()
        self.scratch.close()
