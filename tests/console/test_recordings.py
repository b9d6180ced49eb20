"""Recordings, from the console."""

import re
from pathlib import Path

import av

from tests.console.desk import GIVE_BACK

CLOCK = "<title>Clock</title><p id=p></p><script>setInterval(() => p.append('.'), 100)</script>"


def frames_in(path):
    with av.open(path) as video:
        return sum(1 for _ in video.decode(video=0))


def deeds(desk):
    return [
        (each.summary, bool(each.by))
        for each in desk.app.hub.feed.values()
        if each.kind == "control"
    ]


async def test_an_agents_recording_is_seen_paused_stopped_and_opened(sit_down, tmp_path, viewer):
    desk, video = await sit_down((80, 24)), tmp_path / "[b]run.mp4"
    await desk.open(CLOCK)
    await desk.call("record", "start", str(video), "--fps", "5")
    await desk.sees("● REC 1 pending", "● REC 0:", "q Quit")

    await desk.take_helm()
    await desk.sees("‖ recording paused")
    await desk.press(GIVE_BACK, "R")
    await desk.sees("● pending   [b]run.mp4", f"{desk.crew.name} in main")
    await desk.until(lambda: re.search(r"run.mp4 +0:(?!00)\d\d +\d+ frames +[\d.]+ kB", desk.text))

    await desk.press("p")
    await desk.sees("paused by the operator", "p Resume")
    (await desk.start("record", "resume")).failed("policy-blocked", "operator paused")
    await desk.press("p")
    await desk.sees("p Pause")
    await desk.press("s", "enter")
    await desk.sees("✓ finished  [b]run.mp4", "The operator stopped it.")
    assert "REC" not in desk.text
    receipt = (await desk.call("record", "stop"))["data"]
    assert (receipt["endedBy"], receipt["frames"]) == ("operator", frames_in(video))

    await desk.press("o")
    await desk.sees("Opened")
    assert Path(viewer.read_text().strip()) == video.resolve()
    video.write_text("Another file")
    await desk.press("enter")
    await desk.sees("replaced")
    done = ("Paused", "Resumed", "Stopped")
    assert deeds(desk) == [(f"{deed} recording [b]run.mp4", True) for deed in done]


async def test_the_operator_records_and_tries_a_failed_file_again(desk, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("kept.mp4").write_text("precious")
    await desk.open(CLOCK)
    await desk.open(CLOCK, session="other")
    await desk.press("R", "right", "r")
    await desk.sees("Record other", "./other-20")
    for typed, problem in (("kept.mp4", "exists already"), ("a.avi", "name ends in .mp4")):
        desk.burst(*typed, "enter")
        await desk.sees(problem)
    desk.burst(*"new/a.webm", "enter")
    await desk.sees("● pending   a.webm", "operator in other", "./new/a.webm")
    assert Path("kept.mp4").read_text() == "precious"
    assert (await desk.call("record", "list"))["data"]["recordings"] == []

    Path("new/a.webm").mkdir()
    await desk.press("s")
    await desk.sees("✕ failed    a.webm", "A recording failed", "kept for another try")
    assert "is not a regular file" in desk.app.hub.recordings[-1].error
    Path("new/a.webm").rmdir()
    await desk.press("e")
    await desk.sees("✓ finished  a.webm")
    assert frames_in("new/a.webm")
    done = ("Started", "Stopped", "Retried")
    assert deeds(desk) == [(f"{deed} recording a.webm", True) for deed in done]
