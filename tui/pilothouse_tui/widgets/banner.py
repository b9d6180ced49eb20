"""Shows the current problems with the hub, its files, the config, the keys or a theme."""

from textual.content import Content
from textual.widgets import Static

from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.status_text import one_line

_MAX_PROBLEMS = 2


class Banner(Static):
    """Lists the problems, and is hidden while there are none.

    Over a dialog it shows only a lost connection, since the rest can wait until the dialog closes.
    """

    def __init__(self, hub: HubClient, *, over_dialog: bool = False) -> None:
        super().__init__(classes="-over-dialog" if over_dialog else None)
        self._hub = hub
        self._preference_problems: tuple[str, ...] = ()
        self._shown: list[str] = []
        self.display = False

    def on_mount(self) -> None:
        self._hub.changed.subscribe(self, self._update)
        if not self.has_class("-over-dialog"):
            self.watch(self.app, "preference_problems", self._show_preference_problems)
        self._update(None)

    def _show_preference_problems(self, preference_problems: tuple[str, ...]) -> None:
        self._preference_problems = preference_problems
        self._update(None)

    def _update(self, _: None) -> None:
        controls = self._hub.controls
        problems = [self._hub.problem] if self._hub.problem else []
        if controls and not self.has_class("-over-dialog"):
            if controls.config_problem:
                problems.append(
                    f"Config not loaded; the last good one holds. {controls.config_problem}"
                )
            problems += controls.problems[:_MAX_PROBLEMS]
            if more := controls.problems[_MAX_PROBLEMS:]:
                problems.append(f"And {len(more)} more, which `pilothouse status` lists.")
        problems += self._preference_problems
        if problems != self._shown:
            self._shown, self.display = problems, bool(problems)
            self.update(Content("\n".join(f"✕ {one_line(problem)}" for problem in problems)))
