"""Starting, stopping, and what the video then holds."""

import json
import os
import time

import pytest

from tests.harness.videos import (
    colour_at,
    keep_recording,
    latest_recording,
    paint,
    painted,
    read_video,
    wait_for_frames,
)


def test_a_still_page_lasts_as_long_as_it_was_recorded(agent, record, tmp_path):
    video, export = tmp_path / "new" / "Täke.WEBM", tmp_path / "receipt.json"
    earliest = time.monotonic()
    started = record("", "--fps", 20, to=video)
    latest = time.monotonic()
    assert started.details["successCategory"] == "artifact-pending"
    assert started.details["artifactVerification"]["pendingCount"] == 1
    assert not video.exists()
    keep_recording(agent, 0.8)
    shortest = time.monotonic() - latest
    stopped = agent.call(started.action("stop-pending-recording") | {"outputPath": str(export)})
    [artifact] = stopped.ok().details["artifacts"]
    receipt, decoded = artifact["recording"], read_video(video)
    assert stopped.details["successCategory"] == "artifact-saved"
    assert (artifact["kind"], artifact["sizeBytes"]) == ("video", video.stat().st_size)
    assert shortest - 0.05 <= decoded.seconds <= time.monotonic() - earliest
    assert decoded.seconds * 1000 == pytest.approx(receipt["wallDurationMs"], abs=100)
    assert decoded.seconds * 1000 == pytest.approx(receipt["durationMs"], abs=2)
    assert (decoded.codec, decoded.size, decoded.colour_runs) == ("vp8", (640, 360), ["red"])
    assert len(decoded.colours) == receipt["frames"] == round(decoded.seconds * 20)
    assert json.loads(export.read_text()) == receipt == stopped.data
    assert os.listdir(video.parent) == [video.name]
    assert agent("record", "stop").details["artifacts"] == [artifact]


def test_it_follows_tabs_and_viewports_and_ends_on_the_page_as_it_is(agent, record, site, video):
    record()
    keep_recording(agent, 0.5)
    agent("tab", "new", site.page(painted("blue")))
    agent("set", "viewport", 301, 501)
    wait_for_frames(agent, 2)
    keep_recording(agent, 1)
    agent("tab", "t1")
    agent("set", "viewport", 320, 200)
    keep_recording(agent, 0.6)
    agent.value(paint("lime"))
    agent("record", "stop")
    decoded = read_video(video)
    assert [colour for colour in decoded.colour_runs if colour in ("red", "blue")][:2] == [
        "red",
        "blue",
    ]
    assert decoded.size[0] >= 640 and decoded.size[1] >= 502
    assert colour_at(decoded.last, 0.5, 0.5) == "lime"
    assert colour_at(decoded.last, 0.05, 0.05) == "withheld"  # the margin has the same colour


def test_a_pause_is_left_out(agent, record, video):
    record()
    keep_recording(agent)
    agent("record", "pause")
    paused = time.monotonic()
    assert (latest_recording(agent)["state"], latest_recording(agent)["pausedBy"]) == (
        "paused",
        ["agent"],
    )
    agent.value(paint("yellow"))
    agent("wait", 500)
    agent.value(paint("blue"))
    agent("screenshot")
    pause = time.monotonic() - paused
    agent("record", "resume")
    keep_recording(agent)
    receipt, decoded = agent("record", "stop").data, read_video(video)
    assert decoded.colour_runs == ["red", "blue"]
    assert receipt["pausedMs"] >= pause * 1000
    length = receipt["wallDurationMs"] - receipt["pausedMs"]
    assert decoded.seconds * 1000 == pytest.approx(length, abs=35)


def test_the_end_of_an_animation_is_not_lost_at_a_low_rate(agent, record, video):
    record("", "--fps", 4)
    agent.value(
        """(async () => { for (let n = 0; n < 12; n++) {
          document.body.style.background = `rgb(${n * 9}, 99, 99)`;
          await new Promise(requestAnimationFrame) }
        document.body.style.background = "lime" })()"""
    )
    keep_recording(agent, 2)
    agent("record", "pause")  # so that no last picture is taken
    agent("record", "stop")
    assert read_video(video).colours[-1] == "lime"


def test_restart_finishes_one_take_and_begins_another(agent, record, site, video, tmp_path):
    record()
    agent.attempt("record", "start", tmp_path / "b.mp4").failed("validation-error", "already")
    restarted = agent("record", "restart", tmp_path / "b.webm", site.page(painted("blue")))
    assert restarted.data["previousPath"] == str(video)
    assert [each["status"] for each in restarted.details["artifacts"]] == ["saved", "pending"]
    agent("record", "stop")
    assert (read_video(video).colour_runs, read_video(tmp_path / "b.webm").colour_runs) == (
        ["red"],
        ["blue"],
    )


def test_a_batch_reports_the_last_word_on_its_recording(agent, site, video):
    start = ["record", "start", str(video), site.page(painted("red"))]
    whole = agent("batch", stdin=json.dumps([start, ["record", "stop"]]))
    assert whole.details["successCategory"] == "artifact-saved"
    assert whole.details["artifactVerification"]["verified"]
    begun = agent("batch", stdin=json.dumps([start, ["get", "url"]]))
    assert begun.details["successCategory"] == "artifact-pending"
    assert begun.action("stop-pending-recording")


def test_bad_input_starts_nothing(agent, show, tmp_path):
    show("")
    (tmp_path / "folder.mp4").mkdir()
    (tmp_path / "file").touch()
    for words, category, cause in [
        (["start", tmp_path / "a.gif"], "validation-error", ".mp4 or .webm"),
        (["start", tmp_path / "a.mp4", "--fps", 0], "validation-error", "from 1 to 60"),
        (["start", tmp_path / "a.mp4", "--fps", 61], "validation-error", "from 1 to 60"),
        (["start", tmp_path / "folder.mp4"], "validation-error", "a folder"),
        (["start", tmp_path / "file" / "a.mp4"], "validation-error", "is a file"),
        (["start", tmp_path / f"{'n' * 300}.mp4"], "upstream-error", "too long"),
        (["stop"], "validation-error", "no recording"),
        (["pause"], "validation-error", "not recording"),
        (["delete", "../.."], "validation-error", "no recording"),
    ]:
        agent.attempt("record", *words).failed(category, cause)
    assert agent("record", "list").data["recordings"] == []


def test_no_output_may_be_a_running_recording(hub, agent, record, video, tmp_path):
    video.parent.mkdir()
    video.write_text("an older video")
    record()
    (tmp_path / "soft.png").symlink_to(video)
    os.link(video, tmp_path / "hard.png")
    other = hub.agent(agent.name, f"{agent.session}-b")
    for alias in (
        video,
        video.with_name("VIDEO.MP4"),
        tmp_path / "soft.png",
        tmp_path / "hard.png",
    ):
        for refused in (
            other.attempt("screenshot", "body", alias),
            other.attempt("record", "list", outputPath=str(alias)),
            agent.attempt("record", "stop", outputPath=str(alias)),
        ):
            refused.failed("validation-error", "unfinished recording")
    agent.attempt("record", "restart", video).failed("validation-error", "unfinished recording")
    assert (latest_recording(agent)["state"], video.read_text()) == ("pending", "an older video")
    agent("record", "stop")
    agent.attempt("record", "stop", outputPath=str(video)).failed("validation-error", "same file")
    assert read_video(video).colour_runs == ["red"]


def test_an_agent_reaches_only_its_own_recordings_and_files(hub, agent, record, video):
    id = record().data["recordingId"]
    stranger = hub.agent("stranger", agent.session)
    assert stranger("record", "list").data["recordings"] == []
    for words in (["stop"], ["stop", id], ["pause"], ["delete", id]):
        stranger.attempt("record", *words).failed("validation-error")
    agent.attempt("record", "delete", id).failed("validation-error", "Stop it first")
    agent("record", "stop")
    second = record().data["recordingId"]
    agent("record", "stop")
    agent.attempt("record", "stop", id).failed("artifact-missing", "replaced")
    assert not agent("record", "delete", id).data["fileRemoved"] and video.exists()
    assert agent("record", "delete", second).data["fileRemoved"] and not video.exists()
    assert agent("record", "list").data["recordings"] == []
