"""Reads videos back, and makes pages whose colour says which they are."""

import itertools
from dataclasses import dataclass

import av

from tests.harness.waiting import eventually

COLOURS = {
    "red": (255, 0, 0),
    "lime": (0, 255, 0),
    "blue": (0, 0, 255),
    "yellow": (255, 255, 0),
    "white": (255, 255, 255),
    "withheld": (24, 28, 36),
}
NOISE = """<canvas id=c width=640 height=360 style="width:100%"></canvas><script>
const pen = c.getContext("2d"), image = pen.createImageData(640, 360);
const pixels = new Uint32Array(image.data.buffer);
setInterval(() => {
  for (let i = 0; i < pixels.length; i++) pixels[i] = Math.random() * 0xffffff | 0xff000000;
  pen.putImageData(image, 0, 0);
}, 50)</script>"""


def painted(colour, body=""):
    return f"<!doctype html><body style='margin:0;background:{colour}'>{body}"


def paint(colour):
    return f"document.body.style.background = '{colour}'"


def colour_at(image, x, y):
    pixel = image.getpixel((int(image.width * x), int(image.height * y)))
    for name, colour in COLOURS.items():
        if all(abs(a - b) < 12 for a, b in zip(pixel, colour, strict=True)):
            return name
    return str(pixel)


@dataclass
class Video:
    seconds: float
    size: tuple
    codec: str
    colours: list  # of each frame, a little below its middle
    last: object

    @property
    def colour_runs(self):
        return [colour for colour, _ in itertools.groupby(self.colours)]


def read_video(path):
    with av.open(str(path)) as container:
        stream, colours = container.streams.video[0], []
        for frame in container.decode(stream):
            small = frame.to_image(width=64, height=36)
            colours.append(colour_at(small, 0.5, 0.7))
        size = (stream.width, stream.height)
        return Video(container.duration / av.time_base, size, stream.codec.name, colours, small)


def latest_recording(agent):
    return agent("record", "list").data["recordings"][-1]


def keep_recording(agent, seconds=0.3):
    """Wait until the video is this much longer."""
    goal = latest_recording(agent)["elapsedMs"] + seconds * 1000
    eventually(lambda: latest_recording(agent)["elapsedMs"] >= goal)


def wait_for_frames(agent, frames):
    eventually(lambda: latest_recording(agent)["capturedFrames"] >= frames)
