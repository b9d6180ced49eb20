"""Where in a page's frames a target is."""

import hashlib
from urllib.parse import urlsplit

from playwright.async_api import Frame, Locator, Page

from pilothouse.base.origins import origin_of
from pilothouse.browser.handles import Handles


def frame_path(frame: Frame) -> str:
    """Empty for the page itself; else a hash of each frame's site and its name or address."""
    if frame.parent_frame is None:
        return ""
    step = f"{origin_of(frame.url)} {frame.name or urlsplit(frame.url).path}"
    digest = hashlib.sha256(step.encode(errors="replace")).hexdigest()[:12]
    return f"{frame_path(frame.parent_frame)}/{digest}"


def frame_at(page: Page, path: str) -> Frame | None:
    frames = [frame for frame in page.frames if frame_path(frame) == path]
    return frames[0] if len(frames) == 1 else None


async def frame_of(element: Locator) -> Frame:
    with Handles() as handles:
        frame = await handles.hold(await element.element_handle()).owner_frame()
    return frame or element.page.main_frame
