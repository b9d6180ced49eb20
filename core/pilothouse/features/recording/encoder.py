"""The child process that makes a video of a spool, and then checks it by decoding it.

Its arguments are the spool, the file to write, the format, the frame rate and, for a video without
pointer and captions, `plain`. It answers in lines of JSON: `progress` many times, then `video` with
`moments`, or `error`.
"""

import io
import json
import os
import sys
import threading
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.video.stream import VideoStream
from PIL import Image, ImageDraw, ImageFont, ImageOps

from pilothouse.features.recording import spool
from pilothouse.features.recording.captions import find_moments
from pilothouse.features.recording.frame_grid import FrameGrid, Size, encoded_frames, lay_out
from pilothouse.features.recording.marks import SpoolMarks, read_marks
from pilothouse.features.recording.overlay import Overlay, PicturePlacement
from pilothouse.features.recording.sprites import Placed, overlaid

_CODECS = {
    "mp4": ("libx264", {"preset": "superfast", "crf": "23", "bf": "0"}),
    "webm": ("libvpx", {"deadline": "realtime", "cpu-used": "-8", "crf": "10", "b": "6M"}),
}
_CONTAINERS = {"mp4": {"movflags": "+faststart"}, "webm": {}}
_BACKDROP = (24, 28, 36)
_ENCODING_SHARE = 0.85  # of the progress; the rest is the check


class BrokenVideo(Exception):
    """Reports that the encoded file does not play as it should."""


def make_video(source: Path, target: Path, format: str, fps: int, plain: bool) -> dict[str, Any]:
    """Encodes a spool to `target`, verifies the file, and returns the last line of the answer."""
    grid = lay_out(spool.read(source), fps)
    if not grid.shots:
        _report(error="no frame was captured", empty=True)
        sys.exit()
    marks = read_marks(spool.read(source))
    overlay = Overlay(grid, SpoolMarks() if plain else marks, fps)
    numbers = {
        index: encoded_frames(shot, fps, overlay.changes_in(shot))
        for index, shot in grid.shots.items()
    }
    encoded = sum(map(len, numbers.values()))
    codec, options = _CODECS[format]
    with av.open(str(target), "w", format, container_options=_CONTAINERS[format]) as container:
        stream = container.add_stream(codec, fps, options)
        assert isinstance(stream, VideoStream)
        (stream.width, stream.height), stream.pix_fmt = grid.size, "yuv420p"
        stream.codec_context.gop_size = 5 * fps
        stream.codec_context.thread_count = 1  # on a busy machine, more are three times slower
        for done, (number, frame) in enumerate(_frames(source, grid, numbers, overlay)):
            frame.pts, frame.time_base = number, Fraction(1, fps)
            container.mux(stream.encode(frame))
            _progress(done, _ENCODING_SHARE * done / encoded)
        container.mux(stream.encode(None))
    with target.open("rb") as file:
        os.fsync(file.fileno())  # the spool is about to be deleted
    seconds = _verify(target, encoded, grid.frames, fps)
    times = grid.picture_times
    video = {
        "codec": {"mp4": "h264", "webm": "vp8"}[format],
        "width": grid.size[0],
        "height": grid.size[1],
        "seconds": seconds,
        "captured_seconds": grid.seconds,
        "veiled_seconds": grid.blank_frames / fps,
        "idle_seconds": marks.idle_seconds,
        "captured": len(times),
        "written": len(grid.shots),
        "dropped": len(times) - grid.shown_pictures,
        "encoded": encoded,
        "first_frame_at": min(times, default=None),
        "last_frame_at": max(times, default=None),
        "ended_at": grid.ended_at,
    }
    last = (grid.frames - 1) / fps
    moments = {entry: round(min(at, last), 3) for entry, at in find_moments(marks.steps).items()}
    return {"video": video, "moments": moments}


def _frames(
    source: Path, grid: FrameGrid, numbers: dict[int, list[int]], overlay: Overlay
) -> Iterator[tuple[int, av.VideoFrame]]:
    """Yields each frame to encode, after its number. `numbers` has those of each spool entry."""
    jpeg = av.CodecContext.create("mjpeg", "r")
    scaler = av.video.reformatter.VideoReformatter()
    viewport_width = None
    for index, entry in enumerate(spool.read(source)):
        if entry.kind is spool.SpoolEntryKind.VIEWPORT:
            viewport_width = entry.value
        if index not in numbers:
            continue
        if entry.kind is spool.SpoolEntryKind.BLANK:
            frame, placement = _frame_of(_withheld_picture(grid.size)), None
        else:
            (frame,) = jpeg.decode(av.Packet(entry.payload))
            left, top, width = 0, 0, frame.width
            if (frame.width, frame.height) != grid.size:
                image, left, top, width = _fitted(Image.open(io.BytesIO(entry.payload)), grid.size)
                frame = _frame_of(image)
            placement = PicturePlacement(left, top, width / (viewport_width or width))
        shown = frame = scaler.reformat(frame, format="yuv420p", dst_color_range="MPEG")
        frame.pict_type = av.video.frame.PictureType.NONE  # or each JPEG would be a key frame
        drawn: list[Placed] = []
        for number in numbers[index]:
            if placement and (sprites := overlay.sprites(number, placement)) != drawn:
                shown, drawn = overlaid(frame, sprites), sprites
            yield number, shown


def _frame_of(image: Image.Image) -> av.VideoFrame:
    return av.VideoFrame.from_image(image)  # type: ignore[no-untyped-call,no-any-return]


def _fitted(image: Image.Image, size: Size) -> tuple[Image.Image, int, int, int]:
    """Centres an image on a canvas of this size, and shrinks it first if it is larger.

    Returns the canvas, and the image's left, top and width on it.
    """
    if image.width > size[0] or image.height > size[1]:
        image = ImageOps.contain(image, size)
    canvas = Image.new("RGB", size, _BACKDROP)
    left, top = (size[0] - image.width) // 2, (size[1] - image.height) // 2
    canvas.paste(image, (left, top))
    return canvas, left, top, image.width


def _withheld_picture(size: Size) -> Image.Image:
    """Draws the picture that stands in for a withheld page."""
    canvas = Image.new("RGB", size, _BACKDROP)
    font = ImageFont.load_default(max(8, size[0] // 36))
    middle = (size[0] / 2, size[1] / 2)
    ImageDraw.Draw(canvas).text(middle, "This page is withheld", "white", font, anchor="mm")
    return canvas


def _verify(target: Path, encoded: int, frames: int, fps: int) -> float:
    """Decodes the file to verify it, and returns its length in seconds.

    The frames are counted, because a truncated file may keep its stated length and raise nothing.
    """
    decoded, last = 0, 0.0
    with av.open(str(target)) as container:
        for frame in container.decode(video=0):
            _progress(decoded, _ENCODING_SHARE + (1 - _ENCODING_SHARE) * decoded / encoded)
            decoded, last = decoded + 1, frame.time
    if decoded != encoded or round(last * fps) != frames - 1:
        raise BrokenVideo(f"the file plays {decoded} of its {encoded} frames, to {last:.2f} s")
    return frames / fps


def _progress(frame: int, share: float) -> None:
    if frame % 30 == 0:
        _report(progress=share)


def _report(**message: object) -> None:
    print(json.dumps(message), flush=True)


def _exit_with_hub() -> None:
    """Exits when the hub closes this process's input, or dies.

    Otherwise the next hub's encoder would write the same file at the same time.
    """
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main(source: str, target: str, format: str, fps: str, style: str = "") -> None:
    os.nice(5)  # pages that are being recorded now come first
    threading.Thread(target=_exit_with_hub, daemon=True).start()
    try:
        _report(**make_video(Path(source), Path(target), format, int(fps), style == "plain"))
    except (OSError, av.FFmpegError) as error:
        _report(error=error.strerror or str(error))
    except (spool.UnreadableSpool, BrokenVideo) as error:
        _report(error=str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
