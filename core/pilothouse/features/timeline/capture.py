"""Takes one picture of a tab for the timeline, under the privacy rules of recordings."""

import asyncio
import base64
import io
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace

import anyio
from PIL import Image, ImageDraw, UnidentifiedImageError
from playwright.async_api import Error

from pilothouse.base.failures import Failure
from pilothouse.browser.isolated_world import worlds_of
from pilothouse.browser.live.text_layer import TextLayerReader
from pilothouse.browser.private_fields import update_marks
from pilothouse.browser.tab import Tab
from pilothouse.features.recording.privacy_check import PrivacyCheck, PrivacyVerdict, origin_check
from pilothouse.features.recording.service import Recordings
from pilothouse.features.timeline.controls import Box, UsedControl, read_layout
from pilothouse.features.timeline.private_areas import (
    finding_private_areas,
    without_areas,
    without_private_names,
)
from pilothouse.pipeline.core import Core
from pilothouse.protocol.live_view import PageView, TextLayer
from pilothouse.protocol.timeline import StepPicture
from pilothouse.sessions.session import Authorization, Session, Viewer

_ANSWER_SECONDS = 3
_LONGEST_SIDE = 1440
_QUALITY = 70
_COVER = (40, 40, 40)
_PRIVATE = "The page showed a private value that could not be covered."


class PageWithheld(Exception):
    """Says why a page may not be pictured, in words for the operator."""


@dataclass(eq=False)
class Capture:
    """Holds a picture that has passed the privacy check, and has yet to be encoded."""

    tab: Tab
    document: int
    layout: str
    jpeg: bytes = field(repr=False)
    layer: TextLayer = field(repr=False)
    box: Box | None  # of the control that it was taken for
    covered: list[Box] = field(default_factory=list)  # to be painted over

    @property
    def size(self) -> tuple[int, int]:
        width, height, *_ = self.layout.split(",")
        return int(width), int(height)

    def shows(self, box: Box | None) -> bool:
        """Whether any of a box is in the picture."""
        (width, height), (x, y, across, down) = self.size, box or (-1, -1, 0, 0)
        return x < width and y < height and x + across > 0 and y + down > 0

    def encode(self) -> StepPicture:
        """Makes the picture as small as it is stored. It takes a while, so call it in a thread."""
        image = Image.open(io.BytesIO(self.jpeg), formats=["JPEG"]).convert("RGB")
        scale, webp = image.width / self.size[0], io.BytesIO()
        revealed = [(box.x, box.y, box.width, box.height) for box in self.layer.revealed]
        for x, y, across, down in [*self.covered, *revealed]:
            corners = [each * scale for each in (x, y, x + across, y + down)]
            ImageDraw.Draw(image).rectangle(corners, _COVER)
        image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        image.save(webp, "WEBP", quality=_QUALITY, method=2)
        width, height = self.size
        encoded = base64.b64encode(webp.getvalue()).decode()
        return StepPicture(webp=encoded, width=width, height=height, layer=self.layer)


async def capture(
    core: Core, session: Session, authorization: Authorization, control: UsedControl | None
) -> Capture | None:
    """Pictures the active tab. Returns None if the page did not keep still, or did not answer.

    Raises `PageWithheld` if the agent may not look at it, or it shows something private that
    cannot be covered.
    """
    tab, take_over, agent = session.tab, session.helm_span, authorization.agent
    if not tab or tab.dialog or tab.loading or not session.visible_to(Viewer.STORAGE):
        return None
    try:
        core.service(Recordings).check_recordable(session)
    except Failure:
        raise PageWithheld("The session was given protected values.") from None
    document, is_secret = tab.document, core.requests.journal_masks.finder(agent)
    may_show = origin_check(core.permissions, session, authorization)
    check = PrivacyCheck(session, tab, may_show, is_secret)
    with closing(check), suppress(Error), anyio.move_on_after(_ANSWER_SECONDS):
        if check.check_origins() is PrivacyVerdict.BLOCKED:
            raise PageWithheld("The agent may not look at this page.")
        if session.private:
            await update_marks(tab, session.private, session.secrets.released)
        secrets = (list(session.private), core.requests.journal_masks.count(agent))
        is_secret = core.requests.journal_masks.finder(agent)
        # Values in the tab's own document are covered. One in a frame withholds the picture.
        if await check.inspect(but=tab.page.main_frame) is PrivacyVerdict.BLOCKED:
            raise PageWithheld(_PRIVATE)
        if session.private or is_secret:
            taken = await _take_covered(session, tab, control, check, is_secret)
        else:
            taken = await _take(tab, control)
        if (verdict := await check.inspect(but=tab.page.main_frame)) is PrivacyVerdict.BLOCKED:
            raise PageWithheld(_PRIVATE)
        secrets_now = (list(session.private), core.requests.journal_masks.count(agent))
        is_same = (document, take_over, secrets) == (tab.document, session.helm_span, secrets_now)
        return taken if is_same and verdict is PrivacyVerdict.CLEAR else None
    return None


async def _take_covered(
    session: Session,
    tab: Tab,
    control: UsedControl | None,
    check: PrivacyCheck,
    is_secret: Callable[[str], bool] | None,
) -> Capture | None:
    """Takes a picture in which the private values are to be covered, if they have kept still."""
    async with finding_private_areas(session, tab.page, is_secret) as areas:
        if areas.parts is None:
            raise PageWithheld(_PRIVATE)
        if any(areas.parts) or areas.has_canvas:
            boxes = await areas.boxes()
            taken = await _take(tab, control)
            is_safe = boxes is not None and boxes == await areas.boxes()
        else:  # then the page may change meanwhile, as long as nothing private comes up
            boxes, _ = [], await check.inspect()
            taken = await _take(tab, control)
            is_safe = await check.inspect() is PrivacyVerdict.CLEAR
    if not (taken and is_safe):
        return None

    def is_private(text: str) -> bool:
        is_masked = session.redactor.text(text, from_page=True) != text
        return is_masked or bool(is_secret and is_secret(text))

    layer, boxes = without_areas(taken.layer, boxes or [])
    layer = without_private_names(layer, is_private)
    # The layer is read another way, so this also tells if the areas have missed something.
    if is_private(PageView(picture="", width=0, height=0, layer=layer).text):
        raise PageWithheld(_PRIVATE)
    return replace(taken, layer=layer, covered=boxes)


async def _take(tab: Tab, control: UsedControl | None) -> Capture | None:
    layout, reader = await read_layout(tab.page), TextLayerReader(tab.page)
    # Chromium puts back the emulation of the CDP session that took a picture, even if that has
    # changed meanwhile. This session has none.
    cdp, _ = await worlds_of(tab.page).top_target()
    request = {"format": "jpeg", "quality": 85, "optimizeForSpeed": True}
    with closing(reader):
        shot, layer = await asyncio.gather(
            cdp.send("Page.captureScreenshot", request), reader.read()
        )
    box = await control.box_now() if control else None
    if layout != await read_layout(tab.page):
        return None
    taken = Capture(tab, tab.document, layout, base64.b64decode(shot["data"]), layer, box)
    return taken if has_shape(taken.jpeg, *taken.size) else None


def has_shape(jpeg: bytes, width: int, height: int) -> bool:
    """Says whether a picture has the viewport's proportions.

    The view has others for a moment while an agent takes a picture of the whole page. If they are
    too large for a JPEG, the browser gives no picture at all.
    """
    try:
        image = Image.open(io.BytesIO(jpeg), formats=["JPEG"])
    except (UnidentifiedImageError, Image.DecompressionBombError):
        return False
    return abs(image.height * width / image.width - height) <= 2
