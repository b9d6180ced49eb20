"""However a recording ends, what was captured is kept."""

import json
import os
import resource
import signal
from pathlib import Path

import pytest

from tests.harness.hub import OPEN
from tests.harness.videos import NOISE, keep_recording, latest_recording, read_video
from tests.harness.waiting import eventually


def pid_of(hub):
    return int(Path(hub.home.hub_lock).read_text())


def spools(hub):
    return list(Path(hub.home.state_folder).glob("recordings/*/frames.spool"))


@pytest.fixture
def lone(new_hub):
    new_hub.configure(OPEN)
    return new_hub.agent("lone", "main")


def test_a_stop_that_times_out_loses_nothing(agent, record, video, tmp_path):
    record()
    export = tmp_path / "receipt.json"
    late = agent.attempt("record", "stop", timeoutMs=301, outputPath=str(export))
    late.failed("timeout", "nothing is lost")
    assert late.details["outputFile"]["source"] == "recording-receipt"
    early = json.loads(export.read_text())
    assert (early["state"], early["verified"], early["durationMs"]) == ("encoding", False, None)
    assert agent.call(late.action("stop-pending-recording")).ok().data["verified"]
    assert read_video(video).colour_runs == ["red"]


def test_closing_the_session_finishes_the_file(agent, record, video):
    record()
    closed = agent("close")
    [artifact] = closed.details["artifacts"]
    assert read_video(video).colour_runs == ["red"]
    assert read_video(video).codec == "h264"
    assert artifact["recording"]["endedBy"] == "session-closed"
    assert agent("record", "stop").data == artifact["recording"]


def test_the_spool_has_a_limit(hub, agent, record, video):
    hub.configure(f"{OPEN}[recording]\nspool_megabytes = 1")
    record(NOISE)
    eventually(lambda: latest_recording(agent)["state"] == "finished")
    assert "cut short" in agent("get", "url").text
    stopped = agent.attempt("record", "stop").failed("upstream-error", "spool_megabytes")
    assert stopped.details["artifactVerification"]["verified"]
    assert len(read_video(video).colours) == stopped.data["frames"]


def test_a_lost_browser_a_killed_hub_and_a_stopped_hub(new_hub, lone, record, tmp_path):
    lost, killed, stopped = (tmp_path / name for name in ("a.mp4", "b.webm", "c.mp4"))
    record(by=lone, to=lost)
    os.kill(lone("session", "info").data["browser"]["pid"], signal.SIGKILL)
    eventually(lost.exists)
    assert lone("record", "stop").data["endedBy"] == "browser-lost"

    record(by=lone, to=killed)
    keep_recording(lone, 0.5)
    elapsed = latest_recording(lone)["elapsedMs"]
    os.kill(pid_of(new_hub), signal.SIGKILL)
    new_hub.stop()  # waits until it has gone
    [spool] = spools(new_hub)
    with spool.open("ab") as file:
        file.write(b"half of a frame" * 9)
    new_hub.start()
    eventually(killed.exists)
    receipt = lone("record", "stop").data
    assert (receipt["endedBy"], receipt["receivedFrames"]) == ("hub-died", None)
    assert read_video(killed).seconds * 1000 >= elapsed - 35

    record(by=lone, to=stopped)
    assert new_hub.cli("stop").returncode == 0
    assert [read_video(path).colour_runs for path in (lost, killed, stopped)] == [["red"]] * 3
    assert not spools(new_hub)
    assert lone("record", "stop", receipt["recordingId"]).data == receipt


def test_a_disk_that_takes_no_more_keeps_what_was_captured(new_hub, lone, record, video):
    record(NOISE, by=lone)
    hub_pid, unlimited = pid_of(new_hub), resource.RLIM_INFINITY
    resource.prlimit(hub_pid, resource.RLIMIT_FSIZE, (1_000_000, unlimited))
    # The video may not fit either. Then `record stop` writes it, once there is room.
    eventually(lambda: latest_recording(lone)["state"] in ("finished", "failed"))
    resource.prlimit(hub_pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    failed = lone.attempt("record", "stop").failed("upstream-error", "File too large")
    assert failed.data["endedBy"] == "write-failed" and failed.data["capturedFrames"] > 1
    assert len(read_video(video).colours) == failed.data["frames"]


def test_a_file_that_cannot_be_written_is_tried_again(agent, record, video, tmp_path):
    record()
    elsewhere, export = tmp_path / "elsewhere", tmp_path / "receipt.json"
    video.parent.rename(elsewhere)
    video.parent.symlink_to(elsewhere)
    failed = agent.attempt("record", "stop", outputPath=str(export))
    failed.failed("artifact-missing", "link to another folder")
    assert json.loads(export.read_text()) == failed.details["artifacts"][0]["recording"]
    assert (failed.data["state"], list(elsewhere.iterdir())) == ("failed", [])
    video.parent.unlink()
    agent.call(failed.action("stop-pending-recording")).ok()
    assert read_video(video).colour_runs == ["red"]
