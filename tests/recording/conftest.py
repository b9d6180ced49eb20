import pytest

from tests.harness.videos import painted, wait_for_frames


@pytest.fixture
def video(tmp_path):
    return tmp_path / "videos" / "video.mp4"


@pytest.fixture
def record(agent, site, video):
    """Starts recording a red page, in a small viewport so that encoding is quick."""

    def record(body="", *flags, by=agent, to=video):
        by("open", site.page(painted("red", body)))
        by("set", "viewport", 640, 360)
        started = by("record", "start", to, *flags)
        wait_for_frames(by, 1)
        return started

    return record
