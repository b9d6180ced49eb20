"""Decides whether the console draws pixels, and in which protocol.

The terminal is asked as the console starts, and nothing waits for it: the live view is text until
the answers come.
"""

import asyncio
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

from textual.app import App
from textual.geometry import Size
from textual.signal import Signal
from textual.worker import Worker

from pilothouse_tui.graphics.answers import ASK_ATTRIBUTES, AnswerFilter, is_attributes
from pilothouse_tui.graphics.cleanup import CleanupProcess
from pilothouse_tui.graphics.iterm2 import Iterm2Output
from pilothouse_tui.graphics.kitty import REMOVE_ALL, KittyOutput
from pilothouse_tui.graphics.kitty_in_tmux import KittyInTmuxOutput
from pilothouse_tui.graphics.output import Output, move_to
from pilothouse_tui.graphics.pacing import Pacer
from pilothouse_tui.graphics.painter import Painter
from pilothouse_tui.graphics.sixel import SixelOutput
from pilothouse_tui.graphics.sixel_in_tmux import SixelInTmuxOutput
from pilothouse_tui.graphics.support import (
    ASK_CELL_SIZE,
    ASK_SIXEL_LIMITS,
    Support,
    first_questions,
    reported_cell,
)
from pilothouse_tui.graphics.tmux import TmuxClient, ask_tmux
from pilothouse_tui.textual_internals import write_to_terminal

_USUAL_CELL = Size(8, 16)
_FIRST_ANSWER_SECONDS = 1  # how long quitting would wait for it
_ANSWER_SECONDS = 10  # once the terminal is known to answer
_TMUX_POLL_SECONDS = 3


class TerminalGraphics:
    """Has a `painter` for as long as pixels are possible and wanted, and says when that changes."""

    def __init__(self, app: App[Any]) -> None:
        self.painter: Painter | None = None
        self.changed: Signal[None] = Signal(app, "graphics_changed")
        self.answers = AnswerFilter()
        self._app = app
        self._setting = "auto"
        self._wants_text = False
        self._support = Support()
        self._rounds = 0  # of questions that have been answered
        self._tmux = TmuxClient()
        self._ask_tmux_now = asyncio.Event()
        self._pacer = Pacer()
        self._choice: object = None  # all that the painter was made from
        self._painting = ExitStack()

    def start(self) -> None:
        """Ask the terminal. Call it before the first paint, which hides what a terminal echoes."""
        self._support = Support(cell=reported_cell())
        self._ask(first_questions(), _FIRST_ANSWER_SECONDS)

    def stop(self) -> None:
        """Remove the picture. Call it while the terminal's input is still being read."""
        self._use(None)
        self.answers.wait_for_answers()

    def use_setting(self, setting: str) -> None:
        """Apply `live_view` of config.toml, which overrides the key whenever it changes."""
        if setting != self._setting:
            self._setting, self._wants_text = setting, setting == "text"
            self._choose()

    def switch(self) -> str | None:
        """Change between pixels and text. Returns why there can be no pixels, if so."""
        if self._protocol():
            self._wants_text = not self._wants_text
            self._choose()
            return None
        self._ask_tmux_now.set()
        if self._app.no_color:
            return "NO_COLOR is set, so the live view is text."
        if self._support.multiplexer == "tmux":
            return self._tmux.why_not
        return "This terminal has not said that it can show pictures."

    def on_answer(self, answer: str) -> None:
        self._support = self._support.with_answer(answer)
        if is_attributes(answer):
            self._pacer.arrived()
            self._rounds += 1
            if self._rounds == 1:
                # This round also measures the link's delay, since little else is on its way.
                self._ask(ASK_SIXEL_LIMITS if self._support.sixel else "")
                if self._support.multiplexer == "tmux":
                    self._app.run_worker(self._follow_tmux())
        self._choose()

    def on_resize(self) -> None:
        """Start afresh, since the terminal may have moved the picture or changed its font."""
        self._ask_tmux_now.set()
        if self.painter:
            self.painter.start_again()
        if self._protocol():
            self._support = replace(self._support, cell=reported_cell() or self._support.cell)
            self._ask(ASK_CELL_SIZE + ASK_SIXEL_LIMITS * self._support.sixel)
            self._choose()

    async def _follow_tmux(self) -> None:
        """Ask again and again, since tmux tells a pane nothing of another terminal or window."""
        while True:
            self._ask_tmux_now.clear()
            self._tmux = await ask_tmux(self._support.sixel)
            self._choose()
            with suppress(TimeoutError):
                async with asyncio.timeout(_TMUX_POLL_SECONDS):
                    await self._ask_tmux_now.wait()

    def _protocol(self) -> str | None:
        if self._rounds < 2 or self._app.no_color:
            return None
        if self._setting not in ("auto", "text"):
            return self._setting
        return self._tmux.protocol if self._support.multiplexer else self._support.best_protocol

    def _choose(self) -> None:
        protocol, support = None if self._wants_text else self._protocol(), self._support
        if (choice := protocol and (protocol, support, self._tmux)) == self._choice:
            return
        self._choice = choice
        in_tmux = support.multiplexer == "tmux"
        match protocol:
            case "kitty":
                self._use(KittyInTmuxOutput() if in_tmux else KittyOutput())
            case "sixel" if in_tmux:
                self._use(SixelInTmuxOutput(support.sixel_colours))
            case "sixel":
                self._use(SixelOutput(support.sixel_colours, support.largest_sixel))
            case "iterm2":
                self._use(Iterm2Output())
            case _:
                self._use(None)
        self.changed.publish(None)

    def _use(self, output: Output | None) -> None:
        self._painting.close()
        self.painter = None
        if output:
            cell = self._support.cell or _USUAL_CELL
            self.painter = Painter(output, cell, self._pacer, self._write, self._send)
            self._painting.callback(CleanupProcess(REMOVE_ALL if output.is_live else "").dismiss)
            self._painting.callback(self.painter.start_again)
            worker: Worker[None] = self._app.run_worker(self.painter.run)
            self._painting.callback(worker.cancel)

    def _write(self, codes: str) -> None:
        if codes:
            write_to_terminal(self._app, codes + move_to(self._app.cursor_position))

    def _send(self, picture: str) -> None:
        self._ask(picture + move_to(self._app.cursor_position))
        if self._tmux.protocol == "kitty":
            self._ask_tmux_now.set()  # a picture for a pane that is out of sight is dropped

    def _ask(self, codes: str, seconds: float = _ANSWER_SECONDS) -> None:
        self.answers.expect(seconds)
        self._pacer.sent(len(codes))
        write_to_terminal(self._app, codes + ASK_ATTRIBUTES)
