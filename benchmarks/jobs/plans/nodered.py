"""Node-RED: nodes drawn in SVG, trays that slide in, and controls with no role."""

import json
from collections.abc import Callable

from benchmarks.commits.app import Instance
from benchmarks.commits.apps.nodered import APP
from benchmarks.jobs.steps import (
    Check,
    Click,
    DoubleClick,
    Fill,
    Job,
    Open,
    Press,
    Read,
    Target,
    Wait,
    box,
    button,
    link,
    words,
)


def deployed(kind: str, *keys: str) -> Callable[[Instance], object]:
    def outcome(instance: Instance) -> object:
        nodes = json.loads(APP.read(instance)["flows.json"])
        return [[node.get(key) for key in keys] for node in nodes if node["type"] == kind]

    return outcome


DEPLOY = [Click(link("Deploy")), Read("deployed", "(Successfully) deployed")]

# Rename a node after the file that it writes, change a setting, and deploy.
EDIT = Job(
    "nodered-edit",
    APP,
    [
        Open("{url}/"),
        Fill(box("Search flows"), "log", enter=True),
        DoubleClick(words("log", after="Search flows")),
        Read("file", r"\b([a-z]+)\.log\b", in_control=True),
        Fill(box("Name"), "Log of the {file}"),
        Check(Target("checkbox", "Create directory.*")),
        Click(button("Done")),
        *DEPLOY,
    ],
    deployed("file", "name", "createDir"),
    [["Log of the pump", True]],
)

ROOF = [
    {"id": "roof", "type": "tab", "label": "Roof"},
    {
        "id": "note",
        "type": "comment",
        "z": "roof",
        "name": "gutter",
        "x": 200,
        "y": 80,
        "wires": [],
    },
]

# Import a flow, rename its node, and deploy.
IMPORT = Job(
    "nodered-import",
    APP,
    [
        Open("{url}/"),
        Wait("Garden"),
        Press("Control+i"),
        Fill(box(after="Paste flow json|select a file"), json.dumps(ROOF), enter=True),
        Click(button("Import")),
        Fill(box("Search flows"), "gutter", enter=True),
        DoubleClick(words("gutter", after="Search flows")),
        Fill(box("Name"), "Let it drain"),
        Click(button("Done")),
        *DEPLOY,
    ],
    deployed("comment", "name"),
    [["Let it drain"]],
    held_back=True,
)

JOBS = [EDIT, IMPORT]
