"""Combines the default bindings with the user's keys and with read-only mode."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from textual.binding import Binding

from pilothouse_tui.keymap.defaults import default_bindings, is_operator_key

# These leave a screen, so they work even when remapped: a terminal may not send the chosen key.
_ALWAYS_KEPT = ("escape", "ctrl+right_square_bracket")


@dataclass(frozen=True)
class Keymap:
    """The keys in force in one console."""

    chosen: Mapping[str, list[str]] = field(default_factory=dict)  # by id, in Textual's names
    read_only: bool = False

    def withholds(self, id: str | None) -> bool:
        """Whether this console leaves the key out because the console is read-only."""
        return self.read_only and is_operator_key(id or "")

    def keys(self, id: str) -> list[str]:
        """Return the keys of a binding, active or not. The list is empty if it has none here."""
        return [binding.key for binding in self.apply(default_bindings()[id])]

    @cached_property
    def helm_keys(self) -> set[str]:
        """The keys that are not sent to the page during a take-over."""
        return {key for id in default_bindings() if id.startswith("helm.") for key in self.keys(id)}

    def apply(self, defaults: Iterable[Binding]) -> list[Binding]:
        """Return the bindings with the chosen keys, and without the withheld ones.

        The order is kept, so that a remapped key keeps its place in the footer.
        """
        bindings: list[Binding] = []
        replaced = set()
        for binding in defaults:
            id = binding.id or ""
            if self.withholds(id):
                continue
            chosen = self.chosen.get(id)
            if chosen is not None and (id, binding.action) not in replaced:
                replaced.add((id, binding.action))
                bindings += map(binding.with_key, chosen)
            if chosen is None or (binding.key in _ALWAYS_KEPT and binding.key not in chosen):
                bindings.append(binding)
        return bindings
