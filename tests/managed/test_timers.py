"""The hub's own parts in this process, with the sessions' dates moved back in place of waiting."""

import asyncio
import time

import pytest

from pilothouse.features.managed.service import KEPT_SECONDS
from pilothouse.pipeline.call import Caller
from pilothouse.pipeline.core import Harbour
from pilothouse.pipeline.dispatcher import Dispatcher
from tests.harness.hub import Hub, Result
from tests.harness.waiting import soon

pytestmark = pytest.mark.anyio


class Bench:
    def __init__(self, folder):
        hub = Hub(folder / "home")
        hub.configure('[policy]\npreset = "open"\n')
        self.harbour = Harbour(hub.home)
        self.dispatcher, self.caller = Dispatcher(self.harbour), Caller("tester", folder)

    async def call(self, *args):
        return Result(await self.dispatcher.call(self.caller, {"args": list(args)}, lambda _: None))

    async def create(self, *flags):
        self.id = (await self.call("session", "create", *flags)).ok().data["sessionId"]
        self.session = self.harbour.fleet.sessions[self.id]
        self.lease = self.harbour.managed.all[self.id]

    def elapse(self, seconds):
        self.session.used_at -= seconds
        self.lease.started_at -= seconds
        self.lease.measured_at -= seconds
        self.harbour.managed.sweep()


@pytest.fixture
async def bench(tmp_path):
    bench = Bench(tmp_path)
    yield bench
    await bench.harbour.close()
    bench.harbour.links.address.listener.close()


async def test_the_idle_timer_runs_only_while_nobody_is_there(bench):
    await bench.create("--idle-minutes", "2", "--key", "k")
    harbour, session = bench.harbour, bench.session
    assert harbour.managed.idle_deadline(session) == pytest.approx(time.time() + 120, abs=20)

    def outlasts_the_timer():
        assert harbour.managed.idle_deadline(session) is None
        bench.elapse(130)
        assert bench.lease.running

    for kind in ("cdp", "live", "view"):
        with harbour.links.attending(session, kind):
            outlasts_the_timer()
    await harbour.helm.take(session, "console", "someone")
    outlasts_the_timer()
    await harbour.helm.give_back(session, "someone")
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
    await soon(lambda: not session.browsing)
    (await bench.call("--session", bench.id, "open")).failed("tab-gone", "idle")
    assert (await bench.call("session", "close", bench.id)).data["endReason"] == "idle"

    bench.elapse(KEPT_SECONDS)
    (await bench.call("session", "recover", "k")).failed("validation-error", "no managed session")
    (await bench.call("--session", bench.id, "open")).failed("tab-gone", "never restarted")


@pytest.mark.parametrize("steered", [False, True])
async def test_nothing_extends_the_maximum(bench, steered):
    await bench.create("--max-minutes", "2", "--key", "k")
    harbour, session = bench.harbour, bench.session
    bench.elapse(90)
    expires_at = harbour.managed.expires_at(session)
    if steered:
        await harbour.helm.take(session, "console", "someone")
    (await bench.call("session", "create", "--max-minutes", "2", "--key", "k")).ok()
    waiting = asyncio.create_task(bench.call("--session", bench.id, "wait", "60000"))
    await soon(lambda: session.calls if steered else session.steps)
    assert harbour.managed.expires_at(session) == expires_at
    with harbour.links.attending(session):
        bench.elapse(31)
    (await waiting).failed("tab-gone", "maximum time")
    receipt = (await bench.call("session", "close", bench.id)).data
    assert receipt["endReason"] == "expired" and receipt["durationMs"] >= 120_000
    assert not session.browsing and not harbour.fleet.pool.pids
