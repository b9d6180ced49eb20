"""Read the `[keys]` of config.toml, and refuse those that would make the console unusable."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from itertools import combinations

from textual.binding import Binding

from pilothouse.protocol.client.preferences import ConfigProblem, Preferences
from pilothouse_tui.keymap.catalogue import catalogue, scopes
from pilothouse_tui.keymap.keymap import Keymap
from pilothouse_tui.keymap.names import is_function_key, key_name, parse_key

# These apply while keys are text, for a page or for a field.
_WHILE_TYPING = ("helm.", "dialog.", "task-form.", "prompt.", "filter.", "history.")


def chosen_keys(preferences: Preferences) -> Mapping[str, list[str]]:
    """All of them or none: half of a swap would put two commands on one key."""

    def refusal(id: str, why: object) -> ConfigProblem:
        return ConfigProblem(f"{preferences.place_of_key(id)}: {why}")

    chosen = {}
    for id, written in preferences.keys.items():
        try:
            chosen[id] = _keys_of(id, written)
        except ValueError as error:
            raise refusal(id, error) from None
    for id in preferences.keys:
        for twin in _twins(id):
            chosen.setdefault(twin, chosen[id])
    for scope in scopes() if chosen else ():
        # Some share a key by design and take turns, as pause and resume do.
        friends = {(one, other) for _, one, other in _sharing(scope)}
        for key, one, other in _sharing(Keymap(chosen).apply(scope)):
            if (one, other) not in friends:
                id, rival = (one, other) if key in chosen.get(one, ()) else (other, one)
                id = next(each for each in (id, *_twins(id)) if each in preferences.keys)
                raise refusal(id, f"{key_name(key)} is already the key of {rival}")
    return chosen


def _keys_of(id: str, written: list[str]) -> list[str]:
    if id not in catalogue():
        guesses = "".join(f" (is it {near}?)" for near in get_close_matches(id, catalogue(), 1))
        raise ValueError(f"unknown id{guesses}; `pilothouse keys` lists them")
    keys = list(dict.fromkeys(map(parse_key, written)))
    for key in keys:
        if id.startswith(_WHILE_TYPING) and _is_typing(id, key):
            raise ValueError(
                f"{key_name(key)} is needed for typing; use a function key, or one with ctrl or alt"
            )
    return keys


def _twins(id: str) -> list[str]:
    """The other half of a toggle, as agent.resume is of agent.pause."""

    def traits(id: str) -> tuple[str, list[str]]:
        return id.partition(".")[0], Keymap().keys(id)

    return [other for other in catalogue() if other != id and traits(other) == traits(id)]


def _is_typing(id: str, key: str) -> bool:
    is_default = any(binding.key == key for binding in catalogue()[id])
    return not (is_default or is_function_key(key) or {"ctrl", "alt"} & {*key.split("+")[:-1]})


def _sharing(bindings: Iterable[Binding]) -> list[tuple[str, str, str]]:
    names = defaultdict(set)
    for binding in bindings:
        action = binding.action.removeprefix("app.").replace("_", " ")
        names[binding.key].add(binding.id or f"“{action}”, which cannot be moved")
    return [(key, *pair) for key, ids in names.items() for pair in combinations(sorted(ids), 2)]
