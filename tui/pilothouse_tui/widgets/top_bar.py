"""Draws the top of a screen."""

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.widgets import Static

from pilothouse.protocol.events import Controls
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.status_text import (
    FAINT,
    MUTED,
    RECORDING_STATUSES,
    format_count,
    one_line,
    recording_status,
    remote_label,
)
from pilothouse_tui.widgets.banner import Banner
from pilothouse_tui.widgets.label import StableLabel

_NAME_COLUMNS = 16  # with the padding


def _exceptions(controls: Controls, compact: bool) -> str:
    """Say what modifies the preset, such as " + 2 rules, 1 grant"."""
    counts = {"rule": len(controls.rules), "grant": len(controls.grants)}
    words = ", ".join(format_count(count, noun) for noun, count in counts.items() if count)
    return words and (", modified" if compact else f" + {words}")


class TopBar(VerticalGroup):
    """Shows the title, a summary of the hub, the remote browsers, a caption and any problems."""

    def __init__(self, hub: HubClient, title: str = "") -> None:
        super().__init__()
        self._hub = hub
        self._screen_title = f" › {one_line(title)}" if title else ""

    def compose(self) -> ComposeResult:
        with HorizontalGroup():
            yield Static(
                Content.assemble(("◉ Pilothouse", "bold $text-primary"), self._screen_title),
                id="title",
            )
            yield StableLabel(id="summary")
        yield StableLabel(id="remotes")
        yield Static(id="caption")
        yield Banner(self._hub)

    def on_mount(self) -> None:
        self._hub.changed.subscribe(self, self._update)
        self._update(None)
        self.watch(self.app, "caption", self._show_caption)

    def _show_caption(self, caption: str) -> None:
        line = self.query_one("#caption", Static)
        line.display = bool(caption)
        line.update(Content(one_line(caption)))

    def on_resize(self) -> None:
        self._update(None)

    def _summary(self, compact: bool) -> Content:
        hub, controls = self._hub, self._hub.controls
        facts = []
        if hub.read_only:
            facts.append(Content.styled(" READ-ONLY ", "bold reverse $text-secondary"))
        if hub.requests:
            facts.append(Content.styled(f"◆ {len(hub.requests)} waiting", "bold $text-warning"))
        if capturing := hub.capturing():
            status = recording_status(capturing)
            sessions = {each.session for each in capturing if each.state == "pending"}
            words = f"recording {format_count(len(sessions), 'session') if sessions else 'paused'}"
            facts.append(status.label if compact else status._replace(word=words).label)
        if encoding := sum(each.state == "encoding" for each in hub.recordings):
            facts.append(RECORDING_STATUSES["encoding"]._replace(word=f"{encoding} encoding").label)
        if controls is None:
            facts.append(Content.styled("✕ no hub" if hub.problem else "connecting…", MUTED))
        else:
            held = ((controls.paused_agents, "agent"), (controls.paused_sessions, "session"))
            some = ", ".join(format_count(len(names), noun) for names, noun in held if names)
            if who := "all" if controls.all_paused else some:
                facts.append(Content.styled(f"‖ {who} paused", "bold $text-secondary"))
            if not compact:
                facts.append(Content.styled(format_count(len(hub.sessions), "session"), MUTED))
            style = "bold $text-error" if controls.preset == "open" else ""
            label = "" if compact else "policy "
            preset = one_line(controls.preset), style
            facts.append(Content.assemble((label, MUTED), preset, _exceptions(controls, compact)))
            if watched := len(hub.sessions) - len(hub.gated_sessions):
                facts.append(Content.styled(f"{watched} not gated", "$text-warning"))
        return Content.styled(" · ", FAINT).join(facts)

    def _show_remotes(self) -> None:
        controls, line = self._hub.controls, self.query_one("#remotes", Static)
        line.display = bool(controls and controls.remotes)
        if controls:
            # What is wrong comes first, since the end may not fit.
            remotes = sorted(controls.remotes, key=lambda each: each.health != "down")
            facts = [remote_label(remote) for remote in remotes]
            if controls.queued:
                facts.insert(0, Content.styled(f"{controls.queued} queued", "$text-warning"))
            line.update(
                Content.styled("Remotes ", MUTED) + Content.styled(" · ", FAINT).join(facts)
            )

    def _update(self, _: None) -> None:
        summary = self._summary(compact=False)
        if _NAME_COLUMNS + len(self._screen_title) + summary.cell_length > self.app.size.width:
            summary = self._summary(compact=True)
        self.query_one("#summary", Static).update(summary)
        self._show_remotes()
