"""Adds the page commands to the hub."""

from pilothouse.base.failures import Category, Failure
from pilothouse.features.page.actions.download_requests import (
    DownloadRequests,
    mark_earlier_downloads,
)
from pilothouse.features.page.report import add_report, prepare_report, reports_changes
from pilothouse.features.page.verbs import (
    ask,
    choices,
    click,
    clipboard,
    connect,
    find,
    forms,
    keyboard,
    more,
    mouse,
    navigation,
    queries,
    scrolling,
    session,
    snapshot,
    tabs,
    transfers,
    wait,
)
from pilothouse.pipeline.plan import Plan
from pilothouse.pipeline.step_context import ReportingFeature, StepContext
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.table import Sends
from pilothouse.sessions.session import Authorization, Session

_MAY_TRANSFER_FILES = (Sends.CLICK, Sends.KEY, Sends.CHOICE, Sends.ACCEPT)
_REPORT_MS = 1000  # that a call must have left, or its failure could turn into a timeout


class PageFeature(ReportingFeature):
    verbs = (
        navigation,
        snapshot,
        queries,
        more,
        click,
        forms,
        choices,
        keyboard,
        mouse,
        scrolling,
        transfers,
        clipboard,
        find,
        wait,
        tabs,
        ask,
        session,
        connect,
    )

    def admit(self, plan: Plan, session: Session, agent: str) -> None:
        mark_earlier_downloads(session)

    async def begin_step(self, session: Session, step: Step, authorization: Authorization) -> None:
        if not (step.sends and session.browser and (tab := session.tab)):
            return
        await prepare_report(tab)
        if not step.with_role("upload"):  # the agent has gone on without answering it
            tab.choosers.forget()
        if step.sends in _MAY_TRANSFER_FILES:
            tab.choosers.start_catching()
            session.browser.state_for(DownloadRequests).watch(tab)

    def end_step(self, session: Session, step: Step) -> None:
        for tab in session.browser.all_tabs if step.sends and session.browser else []:
            tab.choosers.stop_catching()

    async def after_step(self, ctx: StepContext, outcome: Outcome, later: list[Step]) -> None:
        if reports_changes(ctx.step) and ctx.session.kind != "script":
            # A later step could not use these refs, and the last report covers what came before.
            await add_report(ctx, outcome, with_outline=not any(map(reports_changes, later)))
        if ctx.step.sends and (browser := ctx.session.browser):
            await browser.state_for(DownloadRequests).await_beginning(ctx)

    async def after_failure(self, ctx: StepContext, failure: Failure) -> None:
        is_by_page = failure.category is Category.UPSTREAM_ERROR and ctx.time_left() > _REPORT_MS
        if ctx.step.sends and is_by_page and ctx.session.kind != "script":
            await add_report(ctx, failure, with_outline=True)
