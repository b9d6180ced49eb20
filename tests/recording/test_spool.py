"""The spool's format, the video's grid of frames, and the encoder's own failures."""

import io
import json
import random
import resource
import subprocess
import sys
from types import SimpleNamespace

import pytest
from PIL import Image

from pilothouse.features.recording import spool
from pilothouse.features.recording.frame_grid import encoded_frames, lay_out
from pilothouse.features.recording.spool import SpoolEntry, SpoolEntryKind
from pilothouse.features.recording.spool_writer import SpoolWriter
from tests.harness.videos import read_video


def picture(at, colour="red", size=(64, 36)):
    stream = io.BytesIO()
    Image.new("RGB", size, colour).save(stream, "JPEG")
    return SpoolEntry(SpoolEntryKind.PICTURE, at, at, stream.getvalue())


def spooled(path, entries):
    spool.create(path)
    spool.append(path, [entry.pack() for entry in entries])
    return path


def encode(source, target, **how):
    """The encoder's last word."""
    words = [sys.executable, "-m", "pilothouse.features.recording.encoder", source, target]
    words += [target.suffix[1:], "30"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **how) as child:
        return json.loads(child.stdout.readlines()[-1])


def test_a_spool_cut_at_any_byte_gives_its_whole_entries(tmp_path):
    entries = [SpoolEntry(SpoolEntryKind.PICTURE, n, n, b"jpeg" * n) for n in range(4)] + [
        SpoolEntry(SpoolEntryKind.TICK, 5, 5)
    ]
    path = spooled(tmp_path / "spool", entries)
    whole = path.read_bytes()
    for cut in range(len(spool.HEADER), len(whole) + 1):
        kept = [each for each in entries if each.pack() in whole[:cut]]
        for tail in (b"", b"\xff" * 40):
            path.write_bytes(whole[:cut] + tail)
            assert list(spool.read(path)) == kept


async def test_a_reel_leaves_room_on_the_disk_for_its_video(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=1500))
    path = spooled(tmp_path / "spool", [])
    reel = SpoolWriter(
        SimpleNamespace(size=0, frames=0, elapsed=0, skip_idle=False), path, limit=10_000
    )
    reel.show(b"a" * 1000, 0, 0, 64)
    await reel.write()
    reel.show(b"b" * 1000, 1, 1, 64)
    with pytest.raises(OSError, match="almost full"):
        await reel.write()
    assert [each.kind for each in spool.read(path)].count(SpoolEntryKind.PICTURE) == 2


def test_every_frame_of_the_grid_is_filled_once():
    chance = random.Random(5)
    for _ in range(100):
        fps, length = chance.randint(1, 60), chance.uniform(0, 20)
        times = sorted(chance.uniform(0, length) for _ in range(chance.randint(1, 12)))
        timeline = lay_out(
            [*map(picture, times), SpoolEntry(SpoolEntryKind.TICK, length, length)], fps
        )
        filled = [frame for shot in timeline.shots.values() for frame in shot]
        assert filled == list(range(max(1, round(length * fps))))
        assert max(timeline.shots) == len(times) - 1
        assert all(encoded_frames(shot, fps)[-1] == shot[-1] for shot in timeline.shots.values())


@pytest.mark.parametrize("name", ["long.mp4", "long.webm"])
def test_a_long_still_keeps_its_length_with_few_frames(tmp_path, name):
    entries = [picture(0), picture(1, "lime", (64, 900)), picture(1.1, "blue")]
    source = spooled(tmp_path / "spool", [*entries, SpoolEntry(SpoolEntryKind.TICK, 600.5, 600.5)])
    video = encode(source, tmp_path / name)["video"]
    decoded = read_video(tmp_path / name)
    assert decoded.seconds == pytest.approx(600.5, abs=0.01)
    assert (decoded.size, decoded.colour_runs[0], decoded.colour_runs[-1]) == (
        (64, 36),
        "red",
        "blue",
    )
    assert len(decoded.colours) == video["encoded"] < 800


def test_the_encoder_says_why_it_failed(tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    source = spooled(tmp_path / "spool", [picture(0), picture(3)])
    for name in ("a.mp4", "a.webm"):
        assert encode(source, tmp_path / name, preexec_fn=small_disk)["error"] == "File too large"
    source.write_bytes(source.read_bytes().replace(b"spool 2", b"spool 3"))
    assert "newer release" in encode(source, tmp_path / "a.mp4")["error"]
