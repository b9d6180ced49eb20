"""The command palette: the keys that apply now and, on the main screen, where one can go."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from pilothouse_tui.keymap.key_labels import key_for
from pilothouse_tui.main.screen import DeskScreen
from pilothouse_tui.shell.status_text import KINDS, MUTED, one_line, spread, state_mark, tab_title

_WIDEST = 100  # as in app.tcss
_MARGINS = 6
_FIRST = ("request.full", "review.back")
_TITLE_COLUMNS = 22


class _Offer(NamedTuple):
    title: str
    about: str
    end: Content
    run: Callable[[], Any]


class Palette(Provider):
    def _offers(self) -> Iterator[_Offer]:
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
            yield _Offer(binding.description, binding.tooltip, key, run)
        yield _Offer("Theme", "Change the colours", Content(), self.app.action_change_theme)
        if isinstance(screen, DeskScreen):
            yield from _places(screen)

    def _row(self, offer: _Offer, title: Content) -> Content:
        """Content, and no `help`: the palette would read a string as markup."""
        title = title.pad_right(max(_TITLE_COLUMNS - title.cell_length, 0))
        left = Content.assemble(title, "  ", (offer.about, f"not bold {MUTED}"))
        return spread(left, offer.end, min(self.app.size.width, _WIDEST) - _MARGINS)

    async def discover(self) -> Hits:
        for offer in self._offers():
            yield DiscoveryHit(self._row(offer, Content(offer.title)), offer.run)

    async def search(self, query: str) -> Hits:
        matcher, words = self.matcher(query), query.casefold().split()
        for offer in self._offers():
            score, letters = matcher.fuzzy_search.match(query, offer.title)
            title = Content(offer.title)
            for at in letters if score else ():
                title = title.stylize(self.match_style or "underline", at, at + 1)
            if score or all(word in f"{offer.title} {offer.about}".casefold() for word in words):
                yield Hit(score, self._row(offer, title), offer.run)


def _places(desk: DeskScreen) -> Iterator[_Offer]:
    for request in desk.hub.requests:
        title = f"{KINDS[request.kind]} from {one_line(request.agent)}"
        go = partial(desk.go_to_request, request.id)
        yield _Offer(title, one_line(request.body), Content(), go)
    for session in desk.hub.sessions:
        about = [one_line(session.agent), *(tab_title(tab) for tab in session.tabs if tab.active)]
        state = state_mark(session, desk.hub.console).label
        go = partial(desk.go_to_session, session.name)
        yield _Offer(f"Go to {one_line(session.name)}", " · ".join(about), state, go)
