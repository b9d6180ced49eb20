"""Tests managed sessions' timers in process, by moving their dates back in place of waiting."""

import asyncio
import time

import pytest

from pilothouse.features.catalog import create_core
from pilothouse.features.links.registry import Links
from pilothouse.features.managed.record_store import KEPT_SECONDS
from pilothouse.features.managed.service import ManagedSessions
from pilothouse.pipeline.caller import Caller
from pilothouse.pipeline.dispatcher import Dispatcher
from tests.harness.hub import Hub, Result
from tests.harness.waiting import soon

pytestmark = pytest.mark.anyio


class InProcessHub:
    """Runs a hub's core and dispatcher in this process, with one managed session."""

    def __init__(self, folder):
        hub = Hub(folder / "home")
        hub.configure('[policy]\npreset = "open"\n')
        self.core = create_core(hub.home)
        self.dispatcher, self.caller = Dispatcher(self.core), Caller("tester", folder)

    async def call(self, *args):
        return Result(await self.dispatcher.call(self.caller, {"args": list(args)}, lambda _: None))

    async def create(self, *flags):
        self.id = (await self.call("session", "create", *flags)).ok().data["sessionId"]
        self.session = self.core.sessions.all[self.id]
        self.managed = self.core.service(ManagedSessions).all[self.id]

    def elapse(self, seconds):
        """Makes the session older by `seconds`, and checks its timers."""
        self.session.used_at -= seconds
        self.managed.started_at -= seconds
        self.managed.measured_at -= seconds
        self.core.service(ManagedSessions).sweep()


@pytest.fixture
async def local(tmp_path):
    local = InProcessHub(tmp_path)
    yield local
    await local.core.close()
    local.core.service(Links).address.listener.close()


async def test_the_idle_timer_runs_only_while_nobody_is_there(local):
    await local.create("--idle-minutes", "2", "--key", "k")
    core, session = local.core, local.session
    assert core.service(ManagedSessions).idle_deadline(session) == pytest.approx(
        time.time() + 120, abs=20
    )

    def outlasts_the_timer():
        assert core.service(ManagedSessions).idle_deadline(session) is None
        local.elapse(130)
        assert local.managed.running

    for kind in ("cdp", "live", "view"):
        with core.service(Links).track_client(session, kind):
            outlasts_the_timer()
    await core.helm.take(session, "console", "someone")
    outlasts_the_timer()
    await core.helm.give_back(session, "someone")
    waiting = asyncio.create_task(local.call("--session", local.id, "wait", "60000"))
    await soon(lambda: session.steps)
    outlasts_the_timer()
    waiting.cancel()
    await soon(waiting.done)
    request = (await local.call("--session", local.id, "handoff", "Sign in")).data
    outlasts_the_timer()
    (await local.call("deny", request["confirmation_id"])).ok()

    local.elapse(90)
    assert local.managed.running
    local.elapse(31)
    await soon(lambda: not session.browser)
    (await local.call("--session", local.id, "open")).failed("tab-gone", "idle")
    assert (await local.call("session", "close", local.id)).data["endReason"] == "idle"

    local.elapse(KEPT_SECONDS)
    (await local.call("session", "recover", "k")).failed("validation-error", "no managed session")
    (await local.call("--session", local.id, "open")).failed("tab-gone", "never restarted")


@pytest.mark.parametrize("helm_taken", [False, True])
async def test_nothing_extends_the_maximum(local, helm_taken):
    await local.create("--max-minutes", "2", "--key", "k")
    core, session = local.core, local.session
    local.elapse(90)
    expires_at = core.service(ManagedSessions).expires_at(session)
    if helm_taken:
        await core.helm.take(session, "console", "someone")
    (await local.call("session", "create", "--max-minutes", "2", "--key", "k")).ok()
    waiting = asyncio.create_task(local.call("--session", local.id, "wait", "60000"))
    await soon(lambda: session.calls if helm_taken else session.steps)
    assert core.service(ManagedSessions).expires_at(session) == expires_at
    with core.service(Links).track_client(session, "cdp"):
        local.elapse(31)
    (await waiting).failed("tab-gone", "maximum time")
    receipt = (await local.call("session", "close", local.id)).data
    assert receipt["endReason"] == "expired" and receipt["durationMs"] >= 120_000
    assert not session.browser and not core.sessions.pool.pids
