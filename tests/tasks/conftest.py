import pytest

from tests.harness.hub import OPEN
from tests.harness.model import Model
from tests.harness.waiting import PATIENCE


@pytest.fixture
def model(hub, other_site):
    model = Model(other_site)
    hub.configure(OPEN + model.config())
    yield model
    model.will(*["The test is over."] * 3)  # for requests that still wait


class Started:
    """A task, and its agent's calls about it."""

    def __init__(self, agent, reply):
        self.agent, self.id = agent, reply.ok().data["taskId"]

    def attempt(self, action, *args):
        return self.agent.attempt("task", action, self.id, *args)

    def __call__(self, action, *args):
        return self.attempt(action, *args).ok().data

    def reaches(self, status):
        through = ["--until-ended"] if status in ("completed", "failed", "canceled") else []
        data = self("get", "--timeout", 2 * PATIENCE * 1000, *through)
        assert data["status"] == status, data
        return data

    def waits(self):
        """The request that it comes to wait for."""
        return self.reaches("waiting_for_input")["interventions"][0]


@pytest.fixture
def start(agent, model):
    def start(*args, by=agent, reply=None, **fields):
        return Started(by, reply or by.attempt("task", "start", *args, **fields))

    return start
