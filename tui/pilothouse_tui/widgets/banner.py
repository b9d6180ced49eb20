"""What is wrong now: with the hub, its files, the config, the keys or a theme."""

from textual.content import Content
from textual.widgets import Static

from pilothouse_tui.shell.hub_client import Hub
from pilothouse_tui.shell.status_text import one_line

_MOST_PROBLEMS = 2


class Banner(Static):
    """Over a dialog it tells only of the hub, since the rest can wait until that is closed."""

    def __init__(self, hub: Hub, *, over_dialog: bool = False) -> None:
        super().__init__(classes="-over-dialog" if over_dialog else None)
        self._hub = hub
        self._complaints: tuple[str, ...] = ()
        self._shown: list[str] = []
        self.display = False

    def on_mount(self) -> None:
        self._hub.changed.subscribe(self, self._update)
        if not self.has_class("-over-dialog"):
            self.watch(self.app, "complaints", self._complain)
        self._update(None)

    def _complain(self, complaints: tuple[str, ...]) -> None:
        self._complaints = complaints
        self._update(None)

    def _update(self, _: None) -> None:
        controls = self._hub.controls
        problems = [self._hub.problem] if self._hub.problem else []
        if controls and not self.has_class("-over-dialog"):
            if controls.config_problem:
                problems.append(
                    f"Config not loaded; the last good one holds. {controls.config_problem}"
                )
            problems += controls.problems[:_MOST_PROBLEMS]
            if more := controls.problems[_MOST_PROBLEMS:]:
                problems.append(f"And {len(more)} more, which `pilothouse status` lists.")
        problems += self._complaints
        if problems != self._shown:
            self._shown, self.display = problems, bool(problems)
            self.update(Content("\n".join(f"✕ {one_line(problem)}" for problem in problems)))
