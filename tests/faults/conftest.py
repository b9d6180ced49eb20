import pytest

from tests.faults.testbed import FaultTestbed


@pytest.fixture
def testbed(new_hub, site):
    """A hub of its own for one fault. At the end it is stopped, and must leave no process."""
    testbed = FaultTestbed(new_hub, site)
    yield testbed
    testbed.end()
