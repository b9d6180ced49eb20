"""Scrolls what a person would: a menu or a dialog in front, the main pane, or the page."""

from contextlib import suppress
from dataclasses import dataclass, field

from playwright.async_api import Error, Frame, Locator

from pilothouse.browser import isolated_world
from pilothouse.browser.closed_roots import ClosedRoots
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions.reaction import settle
from pilothouse.pipeline.step_context import StepContext

_SCROLL = script("features/page/js/scroll.js")
_FRAME_SECONDS = 5  # a frame that hangs must not keep the page from scrolling


@dataclass(frozen=True)
class Position:
    """Says where a pane stands after a scroll."""

    name: str
    x: float
    y: float
    moved: float
    room: int  # the pixels that are left in that direction
    scrolls: bool  # it has more content than it shows


@dataclass
class Scroll:
    """Tries the panes in turn, as the wheel does, and keeps what each of them did."""

    ctx: StepContext
    x: int
    y: int
    to_end: bool  # every pane moves, and not only the first that can
    positions: list[Position] = field(default_factory=list)
    layer: str | None = None  # "menu" or "dialog", if one is in front of the page
    has_more: bool = False  # a pane whose turn did not come can move that way
    others: list[str] = field(default_factory=list)  # panes in view that were not tried

    async def run(self, subject: Locator, *, whole: bool) -> None:
        """Scrolls an element or, with `whole`, whatever is in front in its document."""
        hold = self.ctx.handles.hold
        document = hold(await isolated_world.evaluate_handle(subject, "it => it.ownerDocument"))
        await ClosedRoots(document).find_new()
        how = {"x": self.x, "y": self.y, "whole": whole}
        panes = hold(await isolated_world.evaluate_handle(subject, _SCROLL, how))
        found = await panes.evaluate("panes => panes.describe()")
        self.layer = self.layer or found["layer"]
        self.others += found["others"]
        for index, is_frame in enumerate(found["frames"]):
            if is_frame:
                await self._scroll_frame(panes, index)
            else:
                await self._scroll_pane(panes, index)
            if self.moved and not self.to_end:
                self.has_more |= any(found["canMove"][index + 1 :])
                return
        if found["hasFallback"] and not any(each.scrolls for each in self.positions):
            await self._scroll_pane(panes, len(found["frames"]))

    @property
    def moved(self) -> Position | None:
        return max(
            (each for each in self.positions if each.moved), key=lambda p: p.moved, default=None
        )

    async def _scroll_pane(self, panes: IsolatedHandle, index: int) -> None:
        found = await panes.evaluate("(panes, index) => panes.scroll(index)", index)
        if found["moved"]:  # the page may undo it, or add content
            found = await settle(self.ctx, panes, "(panes, index) => panes.measure(index)", index)
        self.positions.append(Position(**found))

    async def _scroll_frame(self, panes: IsolatedHandle, index: int) -> None:
        with suppress(Error), self.ctx.busy.move_on_after(_FRAME_SECONDS):
            if (frame := await self._frame_at(panes, index)) and frame.url:
                await self.run(frame.locator(":root").first, whole=True)

    async def _frame_at(self, panes: IsolatedHandle, index: int) -> Frame | None:
        hold = self.ctx.handles.hold
        owner = hold(await panes.evaluate_handle("(it, index) => it.panes[index]", index))
        return await hold(await (await owner.locator()).element_handle()).content_frame()
