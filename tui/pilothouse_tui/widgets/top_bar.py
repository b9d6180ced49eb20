"""The header, the remote browsers, and the banners for whatever is wrong."""

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.widgets import Static

from pilothouse_tui.shell.hub_client import Hub
from pilothouse_tui.shell.status_text import (
    FAINT,
    MUTED,
    RECORDING_MARKS,
    count,
    one_line,
    rec_mark,
    remote_label,
)
from pilothouse_tui.widgets.banner import Banner
from pilothouse_tui.widgets.label import Label

_NAME_COLUMNS = 16  # with the padding


class TopBar(VerticalGroup):
    def __init__(self, hub: Hub, place: str = "") -> None:
        super().__init__()
        self._hub = hub
        self._place = f" › {one_line(place)}" if place else ""

    def compose(self) -> ComposeResult:
        with HorizontalGroup():
            yield Static(
                Content.assemble(("◉ Pilothouse", "bold $text-primary"), self._place), id="place"
            )
            yield Label(id="standing")
        yield Label(id="remotes")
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

    def _standing(self, crowded: bool) -> Content:
        hub, controls = self._hub, self._hub.controls
        facts = [Content.styled(" READ-ONLY ", "bold reverse $text-secondary")] * hub.read_only
        if hub.requests:
            facts.append(Content.styled(f"◆ {len(hub.requests)} waiting", "bold $text-warning"))
        if capturing := hub.capturing():
            mark = rec_mark(capturing)
            facts.append(mark._replace(word=f"REC {len(capturing)} pending").label)
        if encoding := sum(each.state == "encoding" for each in hub.recordings):
            facts.append(RECORDING_MARKS["encoding"]._replace(word=f"{encoding} encoding").label)
        if controls is None:
            facts.append(Content.styled("✕ no hub" if hub.problem else "connecting…", MUTED))
        else:
            held = ((controls.paused_agents, "agent"), (controls.paused_sessions, "session"))
            some = ", ".join(count(len(names), noun) for names, noun in held if names)
            if who := "all" if controls.all_paused else some:
                facts.append(Content.styled(f"‖ {who} paused", "bold $text-secondary"))
            if not crowded:
                facts.append(Content.styled(count(len(hub.sessions), "session"), MUTED))
            style = "bold $text-error" if controls.preset == "open" else ""
            label = "" if crowded else "policy "
            facts.append(Content.assemble((label, MUTED), (one_line(controls.preset), style)))
            if watched := len(hub.sessions) - len(hub.gated_sessions):
                facts.append(Content.styled(f"{watched} not gated", "$text-warning"))
        return Content.styled(" · ", FAINT).join(facts)

    def _show_remotes(self) -> None:
        controls, line = self._hub.controls, self.query_one("#remotes", Static)
        line.display = bool(controls and controls.remotes)
        if controls:
            # What is wrong comes first, since the end may not fit.
            remotes = sorted(controls.remotes, key=lambda each: each.health != "down")
            queue = [Content.styled(f"{controls.queued} queued", "$text-warning")]
            facts = [*queue * bool(controls.queued), *map(remote_label, remotes)]
            line.update(
                Content.styled("Remotes ", MUTED) + Content.styled(" · ", FAINT).join(facts)
            )

    def _update(self, _: None) -> None:
        standing = self._standing(crowded=False)
        if _NAME_COLUMNS + len(self._place) + standing.cell_length > self.app.size.width:
            standing = self._standing(crowded=True)
        self.query_one("#standing", Static).update(standing)
        self._show_remotes()
