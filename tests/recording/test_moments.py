"""Leaving idle time out, and finding a row in a video."""

import os
import signal
import time
from pathlib import Path

import pytest

from pilothouse.features.recording.moments import moments_by_entry
from pilothouse.features.recording.store import RecordingStore
from pilothouse.features.recording.video_clock import VideoClock
from pilothouse.protocol import orders
from tests.harness.operator import operating
from tests.harness.videos import colour_at, latest_recording, paint
from tests.harness.waiting import eventually
from tests.recording.test_endings import pid_of
from tests.recording.test_overlay import AMBER, box_of, frames_of

SPINNER = "<p id=p></p><script>setInterval(() => p.textContent = Math.random(), 30)</script>"


def test_the_clock_cuts_each_idle_stretch_to_a_second():
    clock = VideoClock(skip_idle=True)
    clock.run(True, 0)
    clock.note_step(True, 60)  # a minute becomes a second
    clock.note_step(False, 70)  # a step keeps its ten
    clock.note_step(True, 70.9)  # and a short gap its length
    clock.note_step(False, 71)
    clock.run(False, 81)
    clock.run(True, 200)  # a pause is not idle time
    clock.run(False, 200.5)
    assert (clock.position(300), clock.skipped(300)) == pytest.approx((13.5, 59 + 9))


def test_a_row_is_found_after_idle_time_a_pause_and_a_killed_hub(new_hub, record, video):
    def moments(*colours):
        rows = [row for row in new_hub.journal() if row["kind"] == "call"]
        ids = [next(row["id"] for row in rows if each in row["summary"]) for each in colours]
        with operating(new_hub.home) as person:
            return [person.send(orders.FindMoment(entry=id)).moment for id in ids]

    def wait_for_pictures():
        """Waits in steps, since idle time adds no pictures."""
        goal = latest_recording(agent)["capturedFrames"] + 6
        eventually(lambda: agent("wait", 200) and latest_recording(agent)["capturedFrames"] > goal)

    new_hub.configure(
        '[policy]\npreset = "open"\n[[policy.rules]]\neffect = "code"\ndecision = "ask"'
    )
    agent = new_hub.start().agent("ada", "film")
    record(SPINNER, "--skip-idle", "--fps", 10, by=agent)
    with operating(new_hub.home) as person:
        waiting = agent.begin("eval", paint("blue"))
        person.request()
        time.sleep(3)  # the idle time itself
        person.approve("session")
        waiting.result().ok()
    wait_for_pictures()
    agent("record", "pause")
    agent.value(paint("yellow"))
    agent("record", "resume")
    wait_for_pictures()
    agent.value(paint("lime"))
    wait_for_pictures()
    assert moments("blue")[0].seconds is None

    os.kill(pid_of(new_hub), signal.SIGKILL)
    new_hub.stop()  # waits until it has gone
    new_hub.start()
    stopped = agent("record", "stop", latest_recording(agent)["recordingId"])
    receipt, frames = stopped.data, frames_of(video)
    assert receipt["idleMs"] >= 2000 and "idle time" in stopped.text
    parts = receipt["durationMs"] + receipt["pausedMs"] + receipt["idleMs"]
    assert parts == pytest.approx(receipt["wallDurationMs"], abs=100) and receipt["pausedMs"] > 0
    assert receipt["capturedFrames"] < len(frames) * 1.1 + 10  # the spinner's were not spooled
    blue, yellow, lime = moments("blue", "yellow", "lime")
    assert yellow is None and blue.path == str(video)
    first = {colour_at(image, 0.5, 0.5): at for at, image in reversed(frames)}
    boxes = [(at, box_of(image, AMBER)) for at, image in frames if at < first["blue"]]
    amber = max(at for at, box in boxes if box and box[2] - box[0] > 200)  # the waiting caption
    times = [amber - 0.2, blue.seconds, first["blue"] + 0.1, lime.seconds, first["lime"] + 0.1]
    assert times == sorted(times)

    new_hub.stop()
    store = RecordingStore(new_hub.home.state_folder)
    assert lime in moments_by_entry(store.load()).values()
    for file in Path(new_hub.home.state_folder).glob("pilothouse.db*"):
        file.unlink()
    new_hub.start()  # whose rows get the same ids
    assert moments_by_entry(store.load()) == {}
