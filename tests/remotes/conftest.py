import pytest

from tests.harness.external_browsers import Chromium


@pytest.fixture(scope="module")
def config_folder(tmp_path_factory):
    """Stands in for the user's own, where Chromium keeps its profile."""
    return tmp_path_factory.mktemp("config")


@pytest.fixture(scope="module")
def chromium(config_folder):
    browser = Chromium(config_folder / "chromium")
    yield browser
    browser.kill()
