"""TiddlyWiki: a page that redraws itself as one types, with its editor in a frame."""

from collections.abc import Callable

from benchmarks.commits.app import Instance
from benchmarks.commits.apps.tiddlywiki import APP
from benchmarks.jobs.steps import (
    Check,
    Click,
    Fill,
    Job,
    Open,
    Read,
    Select,
    Target,
    box,
    button,
    link,
)


def tiddler(title: str, *keys: str) -> Callable[[Instance], object]:
    def outcome(instance: Instance) -> object:
        head, _, text = APP.read(instance).get(f"{title}.tid", b"").decode().partition("\n\n")
        fields = dict(line.split(": ", 1) for line in head.splitlines()) | {"text": text}
        return [fields.get(key) for key in keys]

    return outcome


# Write a tiddler, with a tag, from what another one says.
NEW = Job(
    "tiddlywiki-new",
    APP,
    [
        Open("{url}/"),
        Click(link("Recipes")),
        Read("dish", r"(\w+) on Monday"),
        Click(button(".*new tiddler")),
        Fill(box(after="Draft of|Confirm changes"), "Shopping"),
        Fill(box("tag name"), "Lists", enter=True),
        Fill(box("Type the text for this tiddler"), "Leeks for the {dish}."),
        Click(button("Confirm changes.*")),
    ],
    tiddler("Shopping", "tags", "text"),
    ["Lists", "Leeks for the Soup."],
)

# Find a tiddler by searching, use its controls, and give it a field.
CHORES = Job(
    "tiddlywiki-chores",
    APP,
    [
        Open("{url}/"),
        Fill(Target("searchbox"), "Sweep"),
        Click(link("Chores", after="matches")),
        Check(Target("checkbox", "Sweep the yard")),
        Select(Target("combobox"), "Friday"),
        Click(button("Edit this tiddler", after="^Home$")),
        Fill(box("field name"), "owner"),
        Fill(box("field value", after="field name"), "Lena", enter=True),
        Click(button("Confirm changes.*")),
    ],
    tiddler("Chores", "tags", "day", "owner"),
    ["Done", "Friday", "Lena"],
    held_back=True,
)

JOBS = [NEW, CHORES]
