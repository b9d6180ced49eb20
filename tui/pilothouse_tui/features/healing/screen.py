"""Shows how intents were resolved: the cache's figures, and one session's latest steps."""

import asyncio
from contextlib import suppress

from textual import on
from textual.app import ComposeResult
from textual.containers import Grid, Vertical
from textual.content import Content
from textual.widgets import Static

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.orders import ReviewHealing
from pilothouse.protocol.state import Healing, ResolutionStep
from pilothouse_tui.features.healing.words import outcome_words, reason_words, source_words
from pilothouse_tui.keymap.shared_bindings import FILTER, HELP, LIST_BACK, NEXT_REQUEST, QUIT
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.status_text import (
    FAINT,
    MUTED,
    column,
    format_datetime,
    format_time,
    justify,
    one_line,
)
from pilothouse_tui.widgets.detail import describe
from pilothouse_tui.widgets.footer import Footer
from pilothouse_tui.widgets.list_screen import ListScreen
from pilothouse_tui.widgets.row_list import RowList
from pilothouse_tui.widgets.top_bar import TopBar

_REFRESH_SECONDS = 1
_TILES = 8
_LABEL_WIDTH = 15
_ABOUT = "A control that an agent has named is healed: found again if a site changes."


class StepList(RowList[ResolutionStep]):
    """Draws each resolution step with its source and its result."""

    FOLLOWS_TAIL = True

    def draw(self, item: ResolutionStep, width: int) -> list[Content]:
        left = Content.assemble(
            (f"{format_time(item.at)} ", FAINT),
            column(item.intent, min(width // 5, 24), "$text-secondary"),
            " ",
            column(source_words(item.source), 13, MUTED),
            one_line(item.subject),
            (f"{'  ' if item.subject else ''}{one_line(item.note)}", FAINT),
        )
        if item.reason:
            return [
                justify(left, Content.styled(f"○ {one_line(reason_words(item))}", MUTED), width)
            ]
        if item.outcome != "done":
            return [justify(left, Content.styled(f"✕ {outcome_words(item)}", "$text-error"), width)]
        used = Content.styled(f"✓ {item.confidence or 0:.0%} sure", "$text-success")
        return [justify(left, used, width)]


class HealingScreen(ListScreen):
    """Shows the healing figures and steps, which it fetches from the hub every second."""

    help_topic = "Healing"
    BINDINGS = [LIST_BACK, NEXT_REQUEST, FILTER, HELP, QUIT]

    def __init__(self, hub: HubClient, session: str | None) -> None:
        super().__init__()
        self._hub, self._session = hub, session
        self._healing: Healing | None = None
        self._tiles = [Static() for _ in range(_TILES)]
        self._notes = Static()
        self.steps = StepList("Nothing yet. An agent names a control with --intent.")
        self.steps.heading = (
            f"What was tried in {one_line(session)}" if session else "What was tried"
        )

    def compose(self) -> ComposeResult:
        yield TopBar(self._hub, "Healing")
        about = Static(Content.styled(_ABOUT, MUTED))
        yield Vertical(about, Grid(*self._tiles), self._notes, id="metrics", classes="pane")
        yield self.steps.add_class("pane")
        yield Footer(self._hub)

    def on_mount(self) -> None:
        self.run_worker(self._poll())

    async def _poll(self) -> None:
        while True:
            with suppress(OrderRefused):  # the top bar says that the hub is away
                healing = (await self._hub.send(ReviewHealing(session=self._session))).healing
                if healing and healing != self._healing:
                    self._show(healing)
            await asyncio.sleep(_REFRESH_SECONDS)

    def _show(self, healing: Healing) -> None:
        self._healing, metrics = healing, healing.metrics
        self.query_one("#metrics").border_title = f"All sessions, last {metrics.days} days"
        *figures, sources = (
            Content.assemble((label.ljust(_LABEL_WIDTH), MUTED), (figure, "bold"))
            for label, figure in metrics.rows(source_words).items()
        )
        for tile, figure in zip(self._tiles, figures, strict=True):
            tile.update(figure)
        problems = (
            Content.styled(f"✕ {one_line(each)}", "$text-error")
            for each in healing.contract_problems[:3]
        )
        self._notes.update(Content("\n").join([sources, *problems]))
        self.steps.show(healing.steps)

    @on(RowList.Chosen)
    async def _open(self) -> None:
        if step := self.steps.current:
            detail = describe(
                "One try at finding a control",
                when=format_datetime(step.at),
                agent=step.agent,
                action=f"{step.action} {step.intent} on {step.host}",
                by=source_words(step.source),
                control=step.subject,
                result=f"{reason_words(step)} ({step.reason})" if step.reason else "used",
                why=step.note,
                sure=f"{step.confidence:.0%}" if step.confidence else None,
                outcome=outcome_words(step),
            )
            await self.app.push_screen(detail)
