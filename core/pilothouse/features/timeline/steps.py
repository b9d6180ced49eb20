"""Follows a session's steps, to name the control of each and to have it pictured."""

import math
from contextlib import suppress

import anyio
from playwright.async_api import Error, Locator

from pilothouse.base.concurrency import spawn
from pilothouse.browser import isolated_world
from pilothouse.browser.handles import Handles
from pilothouse.browser.scripts import script
from pilothouse.features.commits.control import element_in_state
from pilothouse.features.commits.feature import expects_commit
from pilothouse.features.page.report import reports_changes
from pilothouse.features.page.verbs.click import control_under
from pilothouse.features.timeline.controls import UsedControl, read_used_control
from pilothouse.features.timeline.step_pictures import StepPictures
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.table import Sends
from pilothouse.sessions.session import Authorization, Session

_ANSWER_SECONDS = 2
_FRESH_SECONDS = 1  # a total may change with no trace in the layout
# What these act on may be gone afterwards. The others' effect is in their control.
_PRESSES = (Sends.CLICK, Sends.KEY, Sends.DRAG)


class StepFollower:
    """Keeps what is known of the step that is running in one session's browser."""

    def __init__(self, core: Core, session: Session) -> None:
        self._core = core
        self._session = session
        self._pictures = StepPictures(core, session)
        self._control: UsedControl | None = None
        self._entry = 0  # of the running step
        self._has_picture = False
        self._has_acted = False

    @property
    def _takes_pictures(self) -> bool:
        return self._core.config.settings.timeline.pictures

    async def begin(self, ctx: StepContext) -> None:
        step = ctx.step
        self._control, self._has_picture, self._has_acted = None, False, False
        self._entry, step.controls = step.entry, []
        if step.verb.input_goes_to:
            await self._note_element_in(ctx, step.verb.input_goes_to)
        elif not (step.sends or step.only_looks):
            self._note_action()

    async def note_target(self, ctx: StepContext, element: Locator) -> None:
        with suppress(Error):
            await self._note(ctx, await control_under(element, ctx.step.values.get("position")))

    async def note_pointer(self, ctx: StepContext) -> None:
        """Names what a step has left the mouse over, if it went by coordinates."""
        if {"x", "y"} <= ctx.step.values.keys():
            await self._note_element_in(ctx, ":hover")

    async def before_input(self, step: Step, authorization: Authorization) -> None:
        """Gives a press its picture. Only for a commit does the step wait for one."""
        control, pictures = self._control, self._pictures
        if self._takes_pictures and step.sends in _PRESSES:
            is_commit = expects_commit(self._session, step)
            age = _FRESH_SECONDS if is_commit else math.inf
            self._has_picture = pictures.use_latest(step.entry, control, age)
            if is_commit and not self._has_picture:
                if control:
                    with suppress(Error):
                        await control.element.evaluate(script("features/commits/js/reveal.js"))
                self._has_picture = await pictures.take_now(step.entry, authorization, control)
        self._note_action()

    def note_change(self, entry: int) -> None:
        """Pictures a step that has proved to be a commit, and may now wait long for its answer."""
        if entry == self._entry and self._takes_pictures and not self._has_picture:
            self._entry = 0
            spawn(self._pictures.take_now(entry, self._session.authorization, self._control))

    def end(self, step: Step, authorization: Authorization) -> None:
        control, self._control, self._entry = self._control, None, 0
        if reports_changes(step) and not self._has_acted:
            self._note_action()
        if self._takes_pictures:
            self._pictures.take_later(
                0 if self._has_picture else step.entry, authorization, control
            )
        elif control:
            control.release()

    def _note_action(self) -> None:
        self._has_acted = True
        self._pictures.note_action()

    async def _note_element_in(self, ctx: StepContext, state: str) -> None:
        tab = self._session.tab
        if tab and not (tab.dialog or tab.loading):
            with Handles() as handles, suppress(Error), anyio.move_on_after(_ANSWER_SECONDS):
                await self._note(ctx, await element_in_state(tab, state, handles))

    async def _note(self, ctx: StepContext, element: isolated_world.Element | None) -> None:
        key = ctx.step.values["key"] if ctx.step.sends is Sends.KEY else ""
        control = element and await read_used_control(element, self._session.redactor, key)
        if not control:
            return
        if control.description:
            ctx.step.controls.append(control.description)
            ctx.note_controls()
        if self._control:
            control.release()
        else:
            self._control = control
