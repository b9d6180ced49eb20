"""Every binding that the console declares, found from its classes, so that none can be missed."""

from collections.abc import Iterator
from functools import cache
from itertools import product

from textual.app import App
from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import ModalScreen, Screen


def declared(kind: type[DOMNode]) -> list[Binding]:
    """One for each key, the inherited ones included. Textual has no public list of them."""
    return [binding for _, binding in kind._merged_bindings or ()]


@cache
def catalogue() -> dict[str, list[Binding]]:
    """By id. Where several screens declare an id, the one that says most about it is taken."""
    found: dict[str, list[Binding]] = {}
    for kind in _kinds():
        for id in {binding.id for binding in declared(kind) if binding.id}:
            bindings = [binding for binding in declared(kind) if binding.id == id]
            found[id] = max(found.get(id, []), bindings, key=_fullness)
    return dict(sorted(found.items()))


@cache
def scopes() -> list[list[Binding]]:
    """Bindings that may apply together: the app's, a screen's and a focused widget's."""
    apps = [kind for kind in _kinds() if issubclass(kind, App)]
    screens = [kind for kind in _kinds() if issubclass(kind, Screen)]
    widgets = [kind for kind in _kinds() if not issubclass(kind, App | Screen)]
    everywhere = [binding for app in apps for binding in declared(app)]
    named = [[binding for binding in declared(kind) if binding.id] for kind in widgets]
    return [
        [*everywhere, *declared(screen), *([] if issubclass(screen, ModalScreen) else focused)]
        for screen, focused in product(screens, filter(None, named))
    ]


def _fullness(bindings: list[Binding]) -> tuple[int, int]:
    return len(bindings), sum(len(each.tooltip + each.description) for each in bindings)


@cache
def _kinds() -> list[type[DOMNode]]:
    kinds = dict.fromkeys(_descendants(DOMNode))
    return [kind for kind in kinds if kind.__module__.startswith("pilothouse_tui.")]


def _descendants(kind: type[DOMNode]) -> Iterator[type[DOMNode]]:
    for subclass in kind.__subclasses__():
        yield subclass
        yield from _descendants(subclass)
