"""A hub with an agent that meets a fault, a bystander, and a record of their processes."""

from contextlib import suppress
from functools import cached_property

import psutil

from tests.harness import hub_logs
from tests.harness.hub import OPEN, Agent
from tests.harness.processes import assert_ended
from tests.harness.waiting import PATIENCE, eventually

BOUND = 2 * PATIENCE  # a call that takes longer is taken to hang
# Playwright leaves its own future's exception unread, and asyncio logs that when it is freed.
DRIVER_KILLED = "Connection closed while reading from the driver"


class BoundedAgent(Agent):
    def call(self, tool_input):
        return Agent(self.hub, self.name, self.session).begin(**tool_input).result(BOUND)


class FaultTestbed:
    def __init__(self, hub, site):
        hub.configure(OPEN)
        self.hub, self.site = hub, site
        self.agent = BoundedAgent(hub, "victim", "struck")
        self._seen = set()

    @cached_property
    def bystander(self):
        """Another agent, whose page counts its clicks."""
        bystander = BoundedAgent(self.hub, "bystander", "aside")
        bystander("open", self.site.page("<button onclick='this.innerText++'>0</button>"))
        self._clicks = 0
        return bystander

    @property
    def hub_process(self):
        return psutil.Process(self.hub.status()["pid"])

    def show(self, html):
        """Opens a page for the agent, with the bystander's already open."""
        assert self.bystander
        self.agent("open", url := self.site.page(html))
        return url

    def assert_bystander_carries_on(self):
        self.bystander("click", "button")
        self._clicks += 1
        assert self.bystander("get", "text", "button").text == str(self._clicks)

    def begin_endless_call(self):
        """Returns once the agent's call is running in the page."""
        hook = self.site.page("")
        call = self.agent.begin("eval", f"fetch('{hook}'), new Promise(() => {{}})")
        eventually(lambda: self.site.hits_on(hook))
        return call

    def processes(self):
        """Of this home. Chromium rewrites its environment, so descendants count as well."""
        found = set()
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("PILOTHOUSE_HOME") == self.hub.home.root:
                    found |= {process, *process.children(recursive=True)}
        self._seen |= found
        return found

    def kill(self, process):
        """`kill -9`. Gives the process and all that it had started."""
        self.processes()
        hub_logs.read(self.hub.home.hub_log)
        family = [process, *process.children(recursive=True)]
        process.kill()
        return family

    def end(self):
        self.processes()
        self.hub.stop()
        assert_ended(self._seen | self.processes())
