"""Collects the default key bindings from the console's screen and widget classes.

A binding with an `id` is found once its class has been imported. It is then listed by `pilothouse
keys` and can be remapped. A class may also list ids, or patterns such as `"helm.*"`, in two
attributes. `OPERATOR_KEYS` are left out of a read-only console. `TYPING_KEYS` apply while the
operator types text, so they cannot be remapped to plain letters.
"""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from itertools import product

from textual.app import App
from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import ModalScreen, Screen

from pilothouse_tui.textual_internals import declared_bindings


@cache
def default_bindings() -> dict[str, list[Binding]]:
    """Return the bindings by id. If several classes declare an id, the most detailed one wins."""
    found: dict[str, list[Binding]] = {}
    for kind in _console_classes():
        for id in {binding.id for binding in declared_bindings(kind) if binding.id}:
            bindings = [binding for binding in declared_bindings(kind) if binding.id == id]
            found[id] = max(found.get(id, []), bindings, key=_detail)
    return dict(sorted(found.items()))


@cache
def binding_scopes() -> list[list[Binding]]:
    """Return each set of bindings that can be active together: app, screen and focused widget."""
    apps = [kind for kind in _console_classes() if issubclass(kind, App)]
    screens = [kind for kind in _console_classes() if issubclass(kind, Screen)]
    widgets = [kind for kind in _console_classes() if not issubclass(kind, App | Screen)]
    everywhere = [binding for app in apps for binding in declared_bindings(app)]
    named = [[binding for binding in declared_bindings(kind) if binding.id] for kind in widgets]
    return [
        [
            *everywhere,
            *declared_bindings(screen),
            *([] if issubclass(screen, ModalScreen) else focused),
        ]
        for screen, focused in product(screens, filter(None, named))
    ]


def is_operator_key(id: str) -> bool:
    """Whether a key acts on the hub, so that a read-only console leaves the key out.

    The hub refuses an observer's orders in any case. This only keeps them from being offered.
    """
    return id in _ids_listed_in("OPERATOR_KEYS")


def applies_while_typing(id: str) -> bool:
    """Whether a key applies while other keys are text, so that it cannot be a plain letter."""
    return id in _ids_listed_in("TYPING_KEYS")


@cache
def _ids_listed_in(attribute: str) -> set[str]:
    patterns = {each for kind in _console_classes() for each in getattr(kind, attribute, ())}
    return {id for id in default_bindings() if any(fnmatchcase(id, each) for each in patterns)}


def _detail(bindings: list[Binding]) -> tuple[int, int]:
    return len(bindings), sum(len(each.tooltip + each.description) for each in bindings)


@cache
def _console_classes() -> list[type[DOMNode]]:
    kinds = dict.fromkeys(_descendants(DOMNode))
    return [kind for kind in kinds if kind.__module__.startswith("pilothouse_tui.")]


def _descendants(kind: type[DOMNode]) -> Iterator[type[DOMNode]]:
    for subclass in kind.__subclasses__():
        yield subclass
        yield from _descendants(subclass)
