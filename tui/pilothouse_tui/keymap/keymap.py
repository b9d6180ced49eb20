"""The keys in force."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property

from textual.binding import Binding

from pilothouse_tui.keymap.catalogue import catalogue

# A terminal may be unable to send the key that was chosen, and these are the ways out.
_KEPT = ("escape", "ctrl+right_square_bracket")
# The hub is what refuses an observer. This list keeps the console from offering it anything.
_ACTING = (
    *(f"request.{deed}" for deed in ("yes", "no", "reason", "session", "always", "reply")),
    *(f"session.{deed}" for deed in ("take-helm", "pause", "resume", "cancel", "close")),
    *(f"recording.{deed}" for deed in ("record", "pause", "resume", "stop", "encode")),
    *("request.choice-*", "agent.*", "grant.*", "helm.*", "dialog.*", "link.*", "task.*"),
    *("confirm.*", "prompt.*", "task-form.*", "recordings.*-session", "tasks.*-session"),
)


@dataclass(frozen=True)
class Keymap:
    chosen: Mapping[str, list[str]] = field(default_factory=dict)  # by id, in Textual's names
    read_only: bool = False

    def withholds(self, id: str | None) -> bool:
        return self.read_only and any(fnmatchcase(id or "", pattern) for pattern in _ACTING)

    def keys(self, id: str) -> list[str]:
        """Also of a binding that does not apply now. Empty if it is not on offer at all."""
        return [binding.key for binding in self.apply(catalogue()[id])]

    @cached_property
    def helm_keys(self) -> set[str]:
        """Those that the console keeps for itself while a person steers."""
        return {key for id in catalogue() if id.startswith("helm.") for key in self.keys(id)}

    def apply(self, defaults: Iterable[Binding]) -> list[Binding]:
        """In the same order, so that a remapped key keeps its place in the footer."""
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
            if chosen is None or (binding.key in _KEPT and binding.key not in chosen):
                bindings.append(binding)
        return bindings
