"""Adds the timeline to the course of each step."""

from dataclasses import dataclass
from functools import partial

import anyio.to_thread
from playwright.async_api import Locator

from pilothouse.base.concurrency import spawn
from pilothouse.features.commits.latest import LatestValues
from pilothouse.features.timeline import console, verbs
from pilothouse.features.timeline.away import Away
from pilothouse.features.timeline.messages import note_messages
from pilothouse.features.timeline.steps import StepFollower
from pilothouse.features.timeline.words import words_for
from pilothouse.pipeline.caller import Dispatch
from pilothouse.pipeline.core import Core, OrderHandlers
from pilothouse.pipeline.periodic import PRUNE_SECONDS, repeat
from pilothouse.pipeline.step_context import ReportingFeature, StepContext
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.step import Step, StepWords
from pilothouse.pipeline.verbs.table import Requires
from pilothouse.protocol import orders
from pilothouse.protocol.timeline import Entry
from pilothouse.sessions.session import Authorization, Session


@dataclass
class _FollowerOfBrowser:
    follower: StepFollower | None = None


class TimelineFeature(ReportingFeature):
    verbs = (verbs,)

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        core.add_service(Away(core.database, core.journal))
        self._read_after = LatestValues[None]()  # the rows whose page's messages have been read
        core.journal.listeners.append(self._on_row)

    def words_for(self, session: Session, step: Step) -> StepWords | None:
        return words_for(session, step)

    async def before_handler(self, ctx: StepContext) -> None:
        if follower := self._follower(ctx.session, ctx.step):
            await follower.begin(ctx)

    async def on_target(self, ctx: StepContext, element: Locator) -> None:
        if follower := self._follower(ctx.session, ctx.step):
            await follower.note_control(ctx, element)

    async def before_input(
        self, session: Session, step: Step, authorization: Authorization, element: Locator
    ) -> None:
        if follower := self._follower(session, step):
            follower.before_input(step)

    async def before_click(self, ctx: StepContext) -> bool:
        follower = self._follower(ctx.session, ctx.step)
        return bool(follower and await follower.before_click(ctx))

    async def after_step(self, ctx: StepContext, outcome: Outcome, later: list[Step]) -> None:
        if follower := self._follower(ctx.session, ctx.step):
            await follower.note_pointer(ctx)

    def end_step(self, session: Session, step: Step) -> None:
        if follower := self._follower(session, step):
            follower.end(step, session.authorization)

    def order_handlers(self) -> OrderHandlers:
        return {
            orders.SearchJournal: console.search,
            orders.ListPastSessions: console.list_sessions,
            orders.GetPicture: console.get_picture,
            orders.DeletePictures: console.delete_pictures,
            orders.SummarizeAway: console.summarize_away,
            orders.MarkSeen: console.mark_seen,
        }

    async def run(self, dispatch: Dispatch) -> None:
        await repeat(PRUNE_SECONDS, self._prune)

    async def _prune(self) -> None:
        settings = self.core.config.settings.timeline
        cutoff = self.core.clock.cutoff(settings.picture_days * 86400)
        limit = int(settings.picture_megabytes * 2**20)
        await anyio.to_thread.run_sync(partial(self.core.pictures.prune, limit, cutoff))

    def _follower(self, session: Session, step: Step) -> StepFollower | None:
        uses_browser = step.requires not in (Requires.SESSION, Requires.NOTHING)
        return self._follower_of(session) if uses_browser else None

    def _follower_of(self, session: Session) -> StepFollower | None:
        if not session.browser:
            return None
        state = session.browser.state_for(_FollowerOfBrowser)
        state.follower = state.follower or StepFollower(self.core, session)
        return state.follower

    def _on_row(self, row: Entry) -> None:
        if not (session := self.core.sessions.all.get(row.session)):
            return
        if row.kind == "request" and row.outcome == "pending" and not session.steps:
            self._picture_prompt(session, self.core.journal.get(row.asked_in or 0))
        if not row.changes:
            return
        if follower := self._follower_of(session):
            follower.note_change(row.id)
        has_sent = any(change.status == "sent" for change in row.changes)
        if has_sent and row.ended_at and row.id not in self._read_after:
            self._read_after.put(row.id, None)
            spawn(note_messages(self.core, session, row.id))

    def _picture_prompt(self, session: Session, row: Entry | None) -> None:
        """Pictures the page of a step that must ask before it begins, since it may never run."""
        if row and row.page_url and not row.picture and (follower := self._follower_of(session)):
            follower.picture_later(row.id, Authorization(row.agent))
