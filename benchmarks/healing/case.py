from dataclasses import dataclass

SELECTOR_KINDS = ("id", "class", "attribute", "position", "xpath", "text")
GONE_EVERY = 5
ALONE_SHARE = 0.15


class Fault(Exception):
    """The benchmark could not do its own part, so it has no figures to give."""


@dataclass(frozen=True)
class Version:
    scene: object  # what the corpus's server needs to show this version
    truth: str | None  # CSS for the target, which only the oracle is given
    present: bool = True


@dataclass(frozen=True)
class Case:
    id: str
    path: str
    about: str
    changes: tuple[str, ...]
    action: str
    value: str | None
    kinds: tuple[str, ...]  # of selector; the first that fits the old page is used
    alone: bool  # whether the second command leaves the selector out
    old: Version
    new: Version

    @property
    def gone(self):
        return not self.new.present


def is_gone(number):
    return number % GONE_EVERY == GONE_EVERY - 1


def selector_kinds(rng, preferred=()):
    """Every kind, in a random order that has the preferred ones first."""
    kinds = rng.sample(SELECTOR_KINDS, len(SELECTOR_KINDS))
    return tuple(sorted(kinds, key=lambda kind: kind not in preferred))
