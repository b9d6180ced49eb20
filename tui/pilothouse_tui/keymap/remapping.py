"""Reads the `[keys]` of config.toml, and refuses those that would make the console unusable."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from itertools import combinations

from textual.binding import Binding

from pilothouse.protocol.client.preferences import ConfigProblem, Preferences
from pilothouse_tui.keymap.defaults import applies_while_typing, binding_scopes, default_bindings
from pilothouse_tui.keymap.keymap import Keymap
from pilothouse_tui.keymap.names import is_function_key, key_name, parse_key

# Keys that are newer than release 0.1.0. They give way, so that a table from then still holds.
_GIVE_WAY = (
    "view.pixels",
    "helm.pixels",
    "session.close-up",
    "helm.close-up",
    "close-up.",
    "helm-close-up.",
    "session.note",
    "helm.give-note",
    "note.",
    "app.phone",
    "phone.",
    "pairing.",
    "helm.give-alt",
    "helm.later",
    "helm.link",
    "helm.quit",
    "helm.sign-in",
)


def chosen_keys(preferences: Preferences) -> Mapping[str, list[str]]:
    """Return the user's keys by id, or raise `ConfigProblem` for the first bad one.

    One bad key refuses them all, because half of a swap would put two commands on one key.
    """

    def refusal(id: str, why: object) -> ConfigProblem:
        return ConfigProblem(f"{preferences.place_of_key(id)}: {why}")

    chosen = {}
    for id, written in preferences.keys.items():
        try:
            chosen[id] = _keys_of(id, written)
        except ValueError as error:
            raise refusal(id, error) from None
    for id in preferences.keys:
        for partner in _toggle_partners(id):
            chosen.setdefault(partner, chosen[id])
    for scope in binding_scopes() if chosen else ():
        # Some share a key by design and take turns, as pause and resume do.
        shared_by_default = {(one, other) for _, one, other in _shared_keys(scope)}
        for key, one, other in _shared_keys(Keymap(chosen).apply(scope)):
            if (one, other) not in shared_by_default:
                id, holder = (one, other) if key in chosen.get(one, ()) else (other, one)
                if holder.startswith(_GIVE_WAY) and holder not in preferences.keys:
                    chosen[holder] = []
                    continue
                id = next(each for each in (id, *_toggle_partners(id)) if each in preferences.keys)
                raise refusal(id, f"{key_name(key)} is already the key of {holder}")
    return chosen


def _keys_of(id: str, written: list[str]) -> list[str]:
    if id not in default_bindings():
        guesses = "".join(
            f" (is it {near}?)" for near in get_close_matches(id, default_bindings(), 1)
        )
        raise ValueError(f"unknown id{guesses}; `pilothouse keys` lists them")
    keys = list(dict.fromkeys(map(parse_key, written)))
    for key in keys:
        if applies_while_typing(id) and _is_typing(id, key):
            raise ValueError(
                f"{key_name(key)} is needed for typing; use a function key, or one with ctrl or alt"
            )
    return keys


def _toggle_partners(id: str) -> list[str]:
    """Return the other half of a toggle, as agent.resume is of agent.pause."""

    def traits(id: str) -> tuple[str, list[str]]:
        return id.partition(".")[0], Keymap().keys(id)

    return [other for other in default_bindings() if other != id and traits(other) == traits(id)]


def _is_typing(id: str, key: str) -> bool:
    is_default = any(binding.key == key for binding in default_bindings()[id])
    return not (is_default or is_function_key(key) or {"ctrl", "alt"} & {*key.split("+")[:-1]})


def _shared_keys(bindings: Iterable[Binding]) -> list[tuple[str, str, str]]:
    """Return each key that two bindings have, with the names of the two."""
    names = defaultdict(set)
    for binding in bindings:
        action = binding.action.removeprefix("app.").replace("_", " ")
        names[binding.key].add(binding.id or f"“{action}”, which cannot be moved")
    return [(key, *pair) for key, ids in names.items() for pair in combinations(sorted(ids), 2)]
