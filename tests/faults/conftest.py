import pytest

from tests.faults.scene import Scene


@pytest.fixture
def scene(new_hub, site):
    """A hub of its own for one fault. At the end it is stopped, and must leave no process."""
    scene = Scene(new_hub, site)
    yield scene
    scene.end()
