from contextlib import contextmanager

import pytest

from pilothouse.protocol import orders
from tests.harness.hub import Hub
from tests.harness.operator import operating
from tests.harness.visitor import browser, visit  # noqa: F401


@pytest.fixture(scope="session")
def loopback_hub(tmp_path_factory):
    hub = Hub(tmp_path_factory.mktemp("home"))
    yield hub
    hub.stop()


@pytest.fixture
def without_devices_afterwards():
    @contextmanager
    def around(hub, config):
        hub.configure(config)
        yield hub.start()
        with operating(hub.home) as operator:
            for device in operator.latest["devices"].devices:
                operator.send(orders.RevokeDevice(device=device.id))

    return around


@pytest.fixture
def hub(loopback_hub, without_devices_afterwards):
    """Not the hub of other tests, since a paired device changes how calls wait."""
    with without_devices_afterwards(loopback_hub, "") as hub:
        yield hub
