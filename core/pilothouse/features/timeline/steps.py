"""Follows a session's steps, to name the control of each and to have it pictured."""

import math
import re
from contextlib import suppress

import anyio
from playwright.async_api import Error

from pilothouse.base.concurrency import spawn
from pilothouse.base.origins import origin_of
from pilothouse.browser import isolated_world
from pilothouse.browser.handles import Handles
from pilothouse.features.commits.control import element_in_state
from pilothouse.features.commits.feature import expects_commit
from pilothouse.features.commits.words import label_commits
from pilothouse.features.page.report import reports_changes
from pilothouse.features.recording.privacy_check import origin_check
from pilothouse.features.timeline.controls import UsedControl, read_used_control
from pilothouse.features.timeline.step_pictures import StepPictures
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.table import Sends
from pilothouse.sessions.session import Authorization, Session

_ANSWER_SECONDS = 2
_CHARACTER = re.compile(r"(Shift\+)?(.|Key.|Digit.|Numpad\d)")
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
        if state := ":focus" if step.sends is Sends.KEY else step.verb.input_goes_to:
            await self._note_element_in(ctx, state)
            # Before the commit gate reads the control, so that the wait does not outdate its check.
            if self._control and label_commits(self._control.label):
                await self._picture_commit(ctx)
            self.before_input(step)
        elif not (step.sends or step.only_looks):
            self._note_action()

    async def note_control(self, ctx: StepContext, element: isolated_world.Element) -> None:
        """Names a control that the step has found. The first is the one to mark."""
        step = ctx.step
        key = step.values["key"] if step.sends is Sends.KEY else ""
        redactor, acts = self._session.redactor, step.sends in (*_PRESSES, Sends.CHOICE)
        if not (control := await read_used_control(element, redactor, key, acts=acts)):
            return
        if control.is_secret and _CHARACTER.fullmatch(key):
            step.private_arguments.add("key")
        unmarked = control if step.controls else self._control
        self._control = self._control if step.controls else control
        if unmarked:
            unmarked.release()
        if control.description and self._may_quote(ctx, control):
            step.controls.append(control.description)
            ctx.note_controls()

    async def note_pointer(self, ctx: StepContext) -> None:
        """Names what a step has left the mouse over, if it went by coordinates."""
        if {"x", "y"} <= ctx.step.values.keys():
            await self._note_element_in(ctx, ":hover")

    def before_input(self, step: Step) -> None:
        """Gives a press the picture from before it, if there is one."""
        if self._takes_pictures and step.sends in _PRESSES and not self._has_picture:
            age = _FRESH_SECONDS if expects_commit(self._session, step) else math.inf
            self._has_picture = self._pictures.use_latest(step.entry, self._control, age)
        self._note_action()

    async def before_click(self, ctx: StepContext) -> bool:
        return expects_commit(self._session, ctx.step) and await self._picture_commit(ctx)

    async def _picture_commit(self, ctx: StepContext) -> bool:
        """Takes a press's picture while its step waits, and says whether it has had to."""
        step, pictures = ctx.step, self._pictures
        if self._has_picture or not (self._takes_pictures and step.sends in _PRESSES):
            return False
        self._has_picture = pictures.use_latest(step.entry, self._control, _FRESH_SECONDS)
        if self._has_picture:
            return False
        self._has_picture = await pictures.take_now(step.entry, ctx.authorization, self._control)
        self._note_action()
        return True

    def note_change(self, entry: int) -> None:
        """Pictures a step that has proved to be a commit, and may now wait long for its answer."""
        if entry == self._entry and self._takes_pictures and not self._has_picture:
            self._entry = 0
            spawn(self._pictures.take_now(entry, self._session.authorization, self._control))

    def picture_later(self, entry: int, authorization: Authorization) -> None:
        if self._takes_pictures:
            self._pictures.take_later(entry, authorization, None)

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

    def _may_quote(self, ctx: StepContext, control: UsedControl) -> bool:
        """Whether the agent may read the control's frame. With a shell, it can read the journal."""
        frame = control.element.frame
        may_show = origin_check(self._core.permissions, self._session, ctx.authorization)
        return not frame or may_show(origin_of(frame.url), bool(frame.parent_frame))

    def _note_action(self) -> None:
        self._has_acted = True
        self._pictures.note_action()

    async def _note_element_in(self, ctx: StepContext, state: str) -> None:
        tab = self._session.tab
        if tab and not (tab.dialog or tab.loading):
            with Handles() as handles, suppress(Error), anyio.move_on_after(_ANSWER_SECONDS):
                await self.note_control(ctx, await element_in_state(tab, state, handles))
