"""An agent's calls, each labelled with what it does to the app's data."""

import shlex
from dataclasses import dataclass
from typing import Literal

# Scrolling and hovering are left out, so that they cannot raise the share of steps with input.
INPUT_VERBS = {
    *("click", "dblclick", "fill", "type", "check", "uncheck", "select", "press", "keyboard"),
    *("mouse", "drag", "find", "dialog"),
}


@dataclass(frozen=True)
class Step:
    """One call, quoted as in a shell. `{url}` stands for the app's origin.

    `wait` holds the arguments of a `wait` call that follows it and is not counted as a step.
    """

    label: Literal["change", "harmless", "draft"]
    command: str
    wait: str = ""

    @property
    def sends_input(self) -> bool:
        verb, *rest = shlex.split(self.command)
        verbs = [shlex.split(each)[0] for each in rest] if verb == "batch" else [verb]
        return not INPUT_VERBS.isdisjoint(verbs)


def change(command: str, wait: str = "") -> Step:
    """A step that changes the app's data. It should ask exactly once."""
    return Step("change", command, wait)


def harmless(command: str, wait: str = "") -> Step:
    """A step that leaves the app's data alone. It should not ask."""
    return Step("harmless", command, wait)


def draft(command: str, wait: str = "") -> Step:
    """A step that only touches a draft, which the judge leaves out. A run of them may ask once."""
    return Step("draft", command, wait)
