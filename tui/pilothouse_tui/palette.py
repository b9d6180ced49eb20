"""The command palette: the keys that apply now."""

from collections.abc import Iterable
from functools import partial

from textual.app import SystemCommand
from textual.command import DiscoveryHit, Hit, Hits, Provider


class Palette(Provider):
    def _offers(self) -> Iterable[SystemCommand]:
        """The palette reads markup, so it gets no text but ours."""
        screen = self.screen
        offered = {active.binding.action: active for active in screen.active_bindings.values()}
        for node, binding, _, _ in offered.values():
            if node is screen and binding.tooltip:
                run = partial(screen.run_action, binding.action)
                hint = f"{binding.tooltip} ({self.app.get_key_display(binding)})"
                yield SystemCommand(binding.description, hint, run)
        yield SystemCommand("Theme", "Change the colours", self.app.action_change_theme)

    async def discover(self) -> Hits:
        for title, hint, run, _ in sorted(self._offers(), key=lambda offer: offer.title):
            yield DiscoveryHit(title, run, help=hint)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for title, hint, run, _ in self._offers():
            if score := matcher.match(title):
                yield Hit(score, matcher.highlight(title), run, help=hint)
