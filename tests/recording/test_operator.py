"""What the console is offered, tried on a hub's core in this process."""

from pathlib import Path

import pytest

from pilothouse.base.failures import Failure
from pilothouse.base.home import Home
from pilothouse.browser.options import LaunchOptions
from pilothouse.features.catalog import create_core
from pilothouse.features.recording.service import Recordings
from tests.harness.videos import painted, read_video
from tests.harness.waiting import PATIENCE, soon


async def test_the_operator_records_beside_an_agent_and_has_the_last_word(tmp_path, site, video):
    home = Home(tmp_path / "home")
    home.prepare()
    core = create_core(home)
    recordings, session = core.service(Recordings), core.sessions.claim("main", "named", "ada")
    try:
        await core.sessions.launch(session, LaunchOptions(), None)
        await session.tab.page.goto(site.page(painted("red")))
        theirs = await recordings.start(session, video, agent="ada")
        own = await recordings.start(session, None, agent=None)
        assert recordings.made_by("ada") == [theirs] and home.holds(own.path)

        recordings.pause(theirs, None)
        with pytest.raises(Failure, match="only they can resume"):
            recordings.resume(theirs, "ada")
        assert (theirs.state, own.state) == ("paused", "pending")
        recordings.resume(theirs, None)
        await soon(lambda: own.frames and own.elapsed and own.size)

        recordings.stop(theirs, "operator")
        await recordings.wait(theirs, PATIENCE)
        assert (theirs.state, theirs.progress) == ("finished", 1)
        assert recordings.finished_file("ada", theirs.id) == video.resolve()
        assert recordings.is_recorded(session)
    finally:
        await core.close()
    assert read_video(own.path).colour_runs == ["red"]
    with pytest.raises(Failure, match="no recording"):
        recordings.finished_file("ada", own.id)
    sizes = video.stat().st_size + Path(own.path).stat().st_size
    assert recordings.recorded_bytes(session) == sizes
