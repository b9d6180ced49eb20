"""The hub's own parts in this process, with the sessions' dates moved back in place of waiting."""

import asyncio
import time

import pytest

from pilothouse.features.catalog import create_core
from pilothouse.features.links.registry import Links
from pilothouse.features.managed.service import KEPT_SECONDS, ManagedSessions
from pilothouse.pipeline.caller import Caller
from pilothouse.pipeline.dispatcher import Dispatcher
from tests.harness.hub import Hub, Result
from tests.harness.waiting import soon

pytestmark = pytest.mark.anyio


class Bench:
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
        self.lease = self.core.service(ManagedSessions).all[self.id]

    def elapse(self, seconds):
        self.session.used_at -= seconds
        self.lease.started_at -= seconds
        self.lease.measured_at -= seconds
        self.core.service(ManagedSessions).sweep()


@pytest.fixture
async def bench(tmp_path):
    bench = Bench(tmp_path)
    yield bench
    await bench.core.close()
    bench.core.service(Links).address.listener.close()


async def test_the_idle_timer_runs_only_while_nobody_is_there(bench):
    await bench.create("--idle-minutes", "2", "--key", "k")
    core, session = bench.core, bench.session
    assert core.service(ManagedSessions).idle_deadline(session) == pytest.approx(
        time.time() + 120, abs=20
    )

    def outlasts_the_timer():
        assert core.service(ManagedSessions).idle_deadline(session) is None
        bench.elapse(130)
        assert bench.lease.running

    for kind in ("cdp", "live", "view"):
        with core.service(Links).track_client(session, kind):
            outlasts_the_timer()
    await core.helm.take(session, "console", "someone")
    outlasts_the_timer()
    await core.helm.give_back(session, "someone")
    waiting = asyncio.create_task(bench.call("--session", bench.id, "wait", "60000"))
    await soon(lambda: session.steps)
    outlasts_the_timer()
    waiting.cancel()
    await soon(waiting.done)
    request = (await bench.call("--session", bench.id, "handoff", "Sign in")).data
    outlasts_the_timer()
    (await bench.call("deny", request["confirmation_id"])).ok()

    bench.elapse(90)
    assert bench.lease.running
    bench.elapse(31)
    await soon(lambda: not session.browser)
    (await bench.call("--session", bench.id, "open")).failed("tab-gone", "idle")
    assert (await bench.call("session", "close", bench.id)).data["endReason"] == "idle"

    bench.elapse(KEPT_SECONDS)
    (await bench.call("session", "recover", "k")).failed("validation-error", "no managed session")
    (await bench.call("--session", bench.id, "open")).failed("tab-gone", "never restarted")


@pytest.mark.parametrize("helm_taken", [False, True])
async def test_nothing_extends_the_maximum(bench, helm_taken):
    await bench.create("--max-minutes", "2", "--key", "k")
    core, session = bench.core, bench.session
    bench.elapse(90)
    expires_at = core.service(ManagedSessions).expires_at(session)
    if helm_taken:
        await core.helm.take(session, "console", "someone")
    (await bench.call("session", "create", "--max-minutes", "2", "--key", "k")).ok()
    waiting = asyncio.create_task(bench.call("--session", bench.id, "wait", "60000"))
    await soon(lambda: session.calls if helm_taken else session.steps)
    assert core.service(ManagedSessions).expires_at(session) == expires_at
    with core.service(Links).track_client(session, "cdp"):
        bench.elapse(31)
    (await waiting).failed("tab-gone", "maximum time")
    receipt = (await bench.call("session", "close", bench.id)).data
    assert receipt["endReason"] == "expired" and receipt["durationMs"] >= 120_000
    assert not session.browser and not core.sessions.pool.pids
