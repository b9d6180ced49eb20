"""Opens a row's real picture, and its moment in a recording, in the desktop's viewers."""

import base64
import io
from html import escape
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw
from textual.app import App

from pilothouse.protocol.orders import FindMoment, GetPicture
from pilothouse.protocol.timeline import Entry, Moment, StepPicture
from pilothouse_tui.features.timeline.picture_pane import why_no_picture
from pilothouse_tui.liveview.mark import PageBox
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.opener import Opener
from pilothouse_tui.shell.status_text import format_duration, short_path

# The width of each frame around a control, in pixels. The white one shows on a dark page.
_FRAMES = (("white", 7), ("#b00078", 5))
_GAP = 2
# An opener drops a time after a file's name, so a page has to hold it.
_PLAYER = """<!doctype html><meta charset="utf-8"><title>{title}</title>
<body style="margin:0;background:#000">
<video src="{source}" controls style="display:block;width:100vw;height:100vh"></video>"""


async def open_picture(app: App[Any], hub: HubClient, opener: Opener, entry: Entry) -> None:
    """Open a row's picture with a frame around its control, or say why there is none."""
    reply = await hub.ask(GetPicture(picture=entry.picture)) if entry.picture else None
    if reply and reply.picture:
        if path := _save(app, opener, _marked_png(reply.picture, entry.box), ".png"):
            await opener.open_file(path)
    elif reply or not entry.picture:
        app.notify(why_no_picture(entry), severity="warning")


async def open_moment(app: App[Any], hub: HubClient, opener: Opener, entry: Entry) -> None:
    """Open the recording that has a row, at that row's time, or say why that cannot be done."""
    if not (reply := await hub.ask(FindMoment(entry=entry.id))):
        return
    if not (moment := reply.moment):
        app.notify("This row is in no recording.", severity="warning")
    elif moment.seconds is None:
        app.notify(short_path(moment.path), title="Its video is not finished", severity="warning")
    elif not Path(moment.path).exists():
        app.notify(moment.path, title="The file is gone", severity="error")
    elif page := _save(app, opener, _player(moment, moment.seconds), ".html"):
        place = f"{short_path(moment.path)} at {format_duration(moment.seconds)}"
        if await opener.open_url(page.as_uri()):
            app.notify(place, title="Opened", timeout=15)
        else:
            app.notify(place, title="No viewer here. The row is in", timeout=30)


def _save(app: App[Any], opener: Opener, content: bytes, suffix: str) -> Path | None:
    try:
        return opener.save(content, suffix)
    except OSError as error:
        app.notify(str(error), title="No temporary file can be written", severity="error")
        return None


def _marked_png(picture: StepPicture, box: PageBox | None) -> bytes:
    image = Image.open(io.BytesIO(base64.b64decode(picture.webp))).convert("RGB")
    if box:
        x, y, width, height = (each * image.width / picture.width for each in box)
        for colour, thickness in _FRAMES:
            out = _GAP + thickness
            corners = x - out, y - out, x + max(width, 0) + out, y + max(height, 0) + out
            ImageDraw.Draw(image).rectangle(corners, outline=colour, width=thickness)
    png = io.BytesIO()
    image.save(png, "PNG")
    return png.getvalue()


def _player(moment: Moment, seconds: float) -> bytes:
    path = Path(moment.path)
    source = f"{path.as_uri()}#t={seconds:.2f}"
    return _PLAYER.format(title=escape(path.name), source=escape(source)).encode(errors="replace")
