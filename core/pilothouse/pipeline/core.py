"""Defines `Core`, the state that features share, and `Feature`, the hooks that they implement."""

import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, TypeVar, cast

from playwright.async_api import Locator
from starlette.routing import BaseRoute

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.base.effects import Permission
from pilothouse.base.failures import Failure
from pilothouse.base.home import Home
from pilothouse.browser.launch.pool import BrowserPool
from pilothouse.config.reloader import LiveConfig
from pilothouse.pipeline.caller import Dispatch
from pilothouse.pipeline.plan import Plan
from pilothouse.pipeline.result import RedactedResult
from pilothouse.pipeline.verbs.step import Step, StepWords
from pilothouse.protocol.events import Event
from pilothouse.protocol.orders import BaseOrder
from pilothouse.protocol.state import CommitInfo
from pilothouse.protocol.timeline import Change
from pilothouse.sessions.grants import Grants
from pilothouse.sessions.helm import Helm
from pilothouse.sessions.holds import Holds
from pilothouse.sessions.manager import SessionManager
from pilothouse.sessions.notes import Notes
from pilothouse.sessions.permissions import PermissionChecker
from pilothouse.sessions.requests import OperatorRequests
from pilothouse.sessions.restore import SessionRestore
from pilothouse.sessions.session import Authorization, Notice, Session
from pilothouse.sessions.tab_views import TabViews
from pilothouse.storage.clock import Clock
from pilothouse.storage.database import Database
from pilothouse.storage.journal import Journal
from pilothouse.storage.long_results import LongResults
from pilothouse.storage.outputs import Outputs
from pilothouse.storage.pauses import Pauses
from pilothouse.storage.pictures import Pictures
from pilothouse.storage.secret_store import SecretStore
from pilothouse.storage.temp_files import TempFiles
from pilothouse.storage.vault import Vault

Service = TypeVar("Service")
# Takes a `ConsoleContext` and the order. What it returns becomes fields of the order's `Reply`.
OrderHandlers = Mapping[type[BaseOrder], Callable[..., Awaitable[dict[str, Any] | None]]]


@dataclass(frozen=True)
class CommitPreview:
    """Holds what a step would commit if it ran now: what it needs, and what its prompt shows."""

    needs: frozenset[Permission]
    title: str
    body: str
    info: CommitInfo
    change: Change  # for the step's row


class Core:
    """Holds the state and services that all features share. It names no feature."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.started_at = time.time()
        self.changes = changes = ChangeSignal()
        self.config = config = LiveConfig(home, changes)
        self.database = Database(home.database, expected=home.was_used)
        self.journal = Journal(self.database, changes.notify)
        self.journal.recover()
        pauses = Pauses(self.database)
        self.clock = Clock(home.state_folder, self.journal.last_written_at())
        self.vault = Vault(home.state_folder, self.clock)
        self.pictures = Pictures(home.state_folder, self.vault)
        self.journal.make_room = self.pictures.make_room
        self.secrets = SecretStore(self.vault)
        self.temp_files = TempFiles()
        self.long_results = LongResults()
        self.outputs = Outputs(home.state_folder)
        self.grants = Grants(self.database, changes)
        self.requests = OperatorRequests(config, self.journal, changes)
        self.holds = Holds(changes)
        self.helm = Helm(self.requests, self.journal, pauses, changes)
        self.notes = Notes(self.journal, changes)
        self.permissions = PermissionChecker(home, config, self.grants)
        self.restore = SessionRestore(self.vault)
        self.tab_views = TabViews(changes)
        pool = BrowserPool(Path(home.state_folder, "browsers"))
        pool.follow(self.permissions, changes)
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
        self.watched_sessions: dict[str, Session] = {}  # kept apart, so that no call can name one
        self.connected_consoles: set[str] = set()  # the read-only ones too
        self.problems: list[str] = []  # with the hub's files; see hub/maintenance.py
        self.stopping = False
        self.features: list[Feature] = []
        self._services: dict[type, object] = {}

    def add_service(self, service: Service) -> Service:
        """Keeps a feature's service, so that verbs and later features can get it by its class."""
        self._services[type(service)] = service
        return service

    def service(self, kind: type[Service]) -> Service:
        """Returns the service of this class, which a feature has given to `add_service`."""
        return cast(Service, self._services[kind])

    def find_session(self, name: str) -> Session | None:
        """Finds a session for the operator.

        It may be a watched one, so never use this for a call.
        """
        return self.sessions.all.get(name) or self.watched_sessions.get(name)

    @property
    def attended(self) -> bool:
        """Whether a request reaches a person who can answer it, so that a call should wait."""
        return bool(self.helm.consoles) or any(each.reaches_operator() for each in self.features)

    def reservation(self, path: Path) -> Failure | None:
        """Says why no command may write this file, if a feature has reserved it."""
        return next(filter(None, (feature.reservation(path) for feature in self.features)), None)

    def words_for(self, session: Session, step: Step) -> StepWords | None:
        """Puts a step into plain words, if a feature has any for it."""
        return next(filter(None, (each.words_for(session, step) for each in self.features)), None)

    def check_output(self, *paths: Path) -> None:
        """Raises if a feature has reserved any of these files."""
        for path in paths:
            if failure := self.reservation(path):
                raise failure

    def expire_requests(self) -> None:
        """Settles the requests that are overdue, except a hand-off that a person is working on."""
        for request in list(self.requests.pending.values()):
            session = self.sessions.all.get(request.info.session)
            under_way = request.info.kind == "handoff" and session and session.helm
            if time.time() >= request.info.expires_at and not under_way:
                self.requests.settle(request, "expired")

    def stop(self) -> None:
        """Tells every feature that the hub is stopping. `close` does the rest."""
        self.stopping = True
        for feature in reversed(self.features):
            feature.stop()
        self.changes.notify()

    async def close(self) -> None:
        """Ends the features' work, the sessions and the features, and closes the hub's files."""
        self.stop()
        for feature in reversed(self.features):
            await feature.before_sessions_close()
        await self.sessions.stop(self.report_closing)
        await self.secrets.save()
        for feature in reversed(self.features):
            await feature.close()
        self.journal.end_open_rows()
        self.database.close()
        self.outputs.database.close()
        self.temp_files.close()

    def report_closing(self) -> None:
        """Shows that a slow close is making progress, so that `pilothouse stop` goes on waiting."""
        Path(self.home.hub_lock).touch()


class Feature:
    """Adds one feature to the hub, through hooks that do nothing by default.

    The hub makes one of each class in `features/catalog.py`. A feature that has state creates its
    service in `__init__`, and gives it to `core.add_service`.
    """

    verbs: ClassVar[tuple[ModuleType, ...]] = ()  # the modules that declare its verbs

    def __init__(self, core: Core) -> None:
        self.core = core

    # The course of a call.

    def admit(self, plan: Plan, session: Session, agent: str) -> None:
        """Checks an agent's call in its own session before anyone is asked. Raise to refuse."""

    def needs(self, session: Session, step: Step) -> set[Permission]:
        """Adds to the permissions that the gate asks for a step. Raise to refuse the call."""
        return set()

    def words_for(self, session: Session, step: Step) -> StepWords | None:
        """Puts a step into plain words, for its row and its prompt."""
        return None

    def before_step(self, plan: Plan, session: Session, step: Step) -> None:
        """Runs after the gate, before a step that needs a browser. Raise to fail the step."""

    async def begin_step(self, session: Session, step: Step, authorization: Authorization) -> None:
        """Runs just before a step's handler. Raise `ApprovalNeeded` to ask, or a `Failure`."""

    async def before_input(
        self, session: Session, step: Step, authorization: Authorization, element: Locator
    ) -> None:
        """Runs when a step that sends input has found its target. It may raise as `begin_step`."""

    async def catch_up(self, session: Session) -> None:
        """Returns once the requests that the session's pages have begun are sent or held."""

    def end_step(self, session: Session, step: Step) -> None:
        """Runs after a step's handler, however that has ended."""

    async def preview_commit(
        self, session: Session, step: Step, agent: str
    ) -> CommitPreview | None:
        """Says what a step would commit, if its control shows that. It sends no input."""
        return None

    def reservation(self, path: Path) -> Failure | None:
        """Says why no command may write this file, if the feature is yet to write it."""
        return None

    def finish_reply(
        self, plan: Plan, agent: str, result: RedactedResult, *, takes_notices: bool
    ) -> list[Notice]:
        """Amends the result of an agent's call, and returns notices to append to it."""
        return []

    # Consoles and other clients.

    def state(self) -> list[Event]:
        """Returns the feature's state for consoles, with secrets masked.

        It is called after each `core.changes.notify()`, and an event is sent if it has changed.
        Read-only consoles get it too.
        """
        return []

    def describe_session(self, session: Session) -> dict[str, Any]:
        """Returns the fields of `SessionInfo` that the feature knows."""
        return {}

    def order_handlers(self) -> OrderHandlers:
        """Maps the feature's console orders to their handlers. A `ValueError` refuses an order."""
        return {}

    def routes(self) -> list[BaseRoute]:
        """Returns routes to add to the agent socket."""
        return []

    def web_routes(self) -> list[BaseRoute]:
        """Returns routes to add to the hub's TCP port. Each path must have two parts or more."""
        return []

    def reaches_operator(self) -> bool:
        """Whether the feature lets the operator answer a request while no console is open."""
        return False

    def problems(self) -> list[str]:
        """Checks the feature's files, and says what is wrong. It is called twice a second."""
        return []

    # The hub's life. The last three run from the last feature to the first.

    async def run(self, dispatch: Dispatch) -> None:
        """Does background work, and is cancelled after `close`. `dispatch` makes a call."""

    def stop(self) -> None:
        """Ends work at once, before running calls are interrupted. It may be called repeatedly."""

    async def before_sessions_close(self) -> None:
        """Finishes the work that needs its sessions to be open."""

    async def close(self) -> None:
        """Finishes the rest, and closes the feature's files."""
