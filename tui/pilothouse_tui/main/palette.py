"""Fills the command palette."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from pilothouse.protocol.request_words import REQUEST_KINDS
from pilothouse_tui.keymap.key_labels import key_for
from pilothouse_tui.main.screen import MainScreen
from pilothouse_tui.shell.purpose import claim_line, folder_name
from pilothouse_tui.shell.status_text import (
    MUTED,
    justify,
    one_line,
    session_status,
    tab_title,
)

_WIDEST = 100  # as in app.tcss
_MARGINS = 6
_FIRST = ("request.full", "review.back")
_TITLE_COLUMNS = 22


class _PaletteEntry(NamedTuple):
    """One row of the palette. `end` is drawn at its right edge."""

    title: str
    about: str
    end: Content
    run: Callable[[], Any]


class PaletteProvider(Provider):
    """Offers each active key that has a tooltip, and the theme picker.

    On the main screen it also offers every request and session to go to.
    """

    def _entries(self) -> Iterator[_PaletteEntry]:
        screen = self.screen
        bindings = {
            binding.id: binding
            for node, binding, _, _ in screen.active_bindings.values()
            if node is screen and binding.tooltip
        }
        # Enter runs the first, which must not be a decision.
        for id, binding in sorted(bindings.items(), key=lambda each: each[0] not in _FIRST):
            key = Content.styled(key_for(self.app, id) if id else "", "bold")
            run = partial(screen.run_action, binding.action)
            yield _PaletteEntry(binding.description, binding.tooltip, key, run)
        yield _PaletteEntry("Theme", "Change the colours", Content(), self.app.action_change_theme)
        if isinstance(screen, MainScreen):
            yield from _go_to_entries(screen)

    def _row(self, entry: _PaletteEntry, title: Content) -> Content:
        """Draw an entry as one `Content`, since the palette would read a string as markup."""
        title = title.pad_right(max(_TITLE_COLUMNS - title.cell_length, 0))
        left = Content.assemble(title, "  ", (entry.about, f"not bold {MUTED}"))
        return justify(left, entry.end, min(self.app.size.width, _WIDEST) - _MARGINS)

    async def discover(self) -> Hits:
        for entry in self._entries():
            yield DiscoveryHit(self._row(entry, Content(entry.title)), entry.run)

    async def search(self, query: str) -> Hits:
        matcher, words = self.matcher(query), query.casefold().split()
        for entry in self._entries():
            score, letters = matcher.fuzzy_search.match(query, entry.title)
            title = Content(entry.title)
            for at in letters if score else ():
                title = title.stylize(self.match_style or "underline", at, at + 1)
            if score or all(word in f"{entry.title} {entry.about}".casefold() for word in words):
                yield Hit(score, self._row(entry, title), entry.run)


def _go_to_entries(screen: MainScreen) -> Iterator[_PaletteEntry]:
    folders = frozenset(each.folder for each in screen.hub.sessions)
    for request in screen.hub.requests:
        title = f"{REQUEST_KINDS[request.kind]}: {one_line(request.agent)}"
        about = [
            folder_name(request.folder, folders),
            one_line(request.commit.control if request.commit else request.body),
            claim_line(request.reason or request.goal).plain,
        ]
        go = partial(screen.go_to_request, request.id)
        yield _PaletteEntry(title, " · ".join(filter(None, about)), Content(), go)
    for session in screen.hub.sessions:
        about = [
            folder_name(session.folder, folders),
            claim_line(session.goal).plain,
            one_line(session.agent),
            *(tab_title(tab) for tab in session.tabs if tab.active),
        ]
        state = session_status(session, screen.hub.console).label
        go = partial(screen.go_to_session, session.name)
        title = f"Go to {one_line(session.name)}"
        yield _PaletteEntry(title, " · ".join(filter(None, about)), state, go)
