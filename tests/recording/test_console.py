"""Recordings, from the console."""

import re
from pathlib import Path

import av

from pilothouse.features.recording.store import RecordingStore
from tests.harness.console import GIVE_BACK

pytest_plugins = ["tests.console.fixtures"]

CLOCK = "<title>Clock</title><p id=p></p><script>setInterval(() => p.append('.'), 100)</script>"


def frames_in(path):
    with av.open(path) as video:
        return sum(1 for _ in video.decode(video=0))


def control_rows(console):
    return [
        (each.summary, bool(each.by))
        for each in console.app.hub.feed.values()
        if each.kind == "control"
    ]


async def test_an_agents_recording_is_seen_paused_stopped_and_opened(
    open_console, tmp_path, last_opened
):
    console, video = await open_console((80, 24)), tmp_path / "[b]run.mp4"
    await console.open(CLOCK)
    await console.call("record", "start", str(video), "--fps", "5")
    await console.sees("● recording 1 session", "● REC 0:", "q Quit")

    await console.take_helm()
    await console.sees("‖ recording paused")
    await console.press(GIVE_BACK, "R")
    await console.sees("● recording [b]run.mp4", f"{console.agent.name} in main")
    await console.until(
        lambda: re.search(r"run.mp4 +0:(?!00)\d\d +\d+ frames +[\d.]+ kB", console.text)
    )

    await console.press("p")
    await console.sees("paused by the operator", "p Resume")
    (await console.start("record", "resume")).failed("policy-blocked", "operator paused")
    await console.press("p")
    await console.sees("p Pause")
    await console.press("s", "enter")
    await console.sees("✓ finished  [b]run.mp4", "The operator stopped it.")
    assert "REC" not in console.text
    receipt = (await console.call("record", "stop"))["data"]
    assert (receipt["endedBy"], receipt["frames"]) == ("operator", frames_in(video))

    await console.press("o")
    await console.sees("Opened")
    assert Path(last_opened.read_text().strip()) == video.resolve()
    video.write_text("Another file")
    await console.press("enter")
    await console.sees("replaced")
    done = ("Paused", "Resumed", "Stopped")
    assert control_rows(console) == [(f"{verb} recording [b]run.mp4", True) for verb in done]


async def test_the_operator_records_and_tries_a_failed_file_again(console, tmp_path, monkeypatch):
    console.skip_frames()
    monkeypatch.chdir(tmp_path)
    Path("kept.mp4").write_text("precious")
    await console.open(CLOCK)
    await console.open(CLOCK, session="other")
    await console.press("R", "right", "i")
    await console.sees("Idle time: left out")
    await console.press("r")
    await console.sees("Record other", "./other-20")
    for typed, problem in (("kept.mp4", "exists already"), ("a.avi", "name ends in .mp4")):
        console.burst(*typed, "enter")
        await console.sees(problem)
    console.burst(*"new/a.webm", "enter")
    await console.sees("● recording a.webm", "operator in other", "./new/a.webm")
    assert Path("kept.mp4").read_text() == "precious"
    assert (await console.call("record", "list"))["data"]["recordings"] == []

    Path("new/a.webm").mkdir()
    await console.press("s")
    await console.sees("✕ failed    a.webm", "A recording failed", "kept for another try")
    assert "is not a regular file" in console.app.hub.recordings[-1].error
    Path("new/a.webm").rmdir()
    await console.press("e")
    await console.sees("✓ finished  a.webm")
    assert frames_in("new/a.webm")
    assert RecordingStore(console.agent.hub.home.state_folder).load()[-1].skip_idle
    done = ("Started", "Stopped", "Retried")
    assert control_rows(console) == [(f"{verb} recording a.webm", True) for verb in done]
