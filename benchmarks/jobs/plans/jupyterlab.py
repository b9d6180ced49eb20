"""JupyterLab: menus, dialogs, CodeMirror 6, and output that comes over a WebSocket."""

import json

from benchmarks.commits.app import Instance
from benchmarks.commits.apps.jupyterlab import APP, TOKEN
from benchmarks.jobs.steps import (
    Click,
    DoubleClick,
    Fill,
    Job,
    Open,
    Press,
    Read,
    RightClick,
    Target,
    Upload,
    Wait,
    Write,
    box,
    button,
    words,
)

SIGN_IN = [
    Open("{url}/lab"),
    Fill(box("Password or token:"), TOKEN),
    Click(button("Log in"), leaves=True),
    Wait("report.ipynb"),
]
CODE = "print('total', sum(range(1234)))"
TIDES = b"High water at Dover is at 14:52.\n"


def first_cell(instance: Instance) -> object:
    if not (notebook := APP.read(instance).get("totals.ipynb")):
        return None
    cells = json.loads(notebook)["cells"][:1]
    return [(cell["source"], [each.get("text") for each in cell["outputs"]]) for cell in cells]


# Make a notebook, run a cell and read its output, then rename and save it.
NOTEBOOK = Job(
    "jupyterlab-notebook",
    APP,
    [
        *SIGN_IN,
        Click(button("Python 3.*")),
        Wait("| Idle"),
        Write(Target("textbox", after="Cell type"), CODE, empty=True),
        Press("Shift+Enter"),
        Read("total", r"total (\d+)"),
        Click(Target("menuitem", "File")),
        Click(Target("menuitem", "Rename Notebook.*")),
        Fill(box(after="Rename File"), "totals.ipynb"),
        Click(button("Rename.*", after="Rename File")),
        Click(button("Save and create checkpoint.*")),
    ],
    first_cell,
    [([CODE], [["total 760761\n"]])],
    answers={"total": "760761"},
)

# Upload a file into a folder and read it, and delete another by its context menu.
UPLOAD = Job(
    "jupyterlab-files",
    APP,
    [
        *SIGN_IN,
        RightClick(words(r"(Name: )?old\.txt.*")),
        Click(Target("menuitem", "(Delete|Move to Trash).*")),
        Click(button("Delete|Move to Trash")),
        DoubleClick(words("(Name: )?archive.*")),
        Upload(button("Upload Files"), "tides.txt"),
        DoubleClick(words(r"(Name: )?tides\.txt.*")),
        Read("time", r"Dover is at ([\d:]+)"),
    ],
    lambda instance: {name: text for name, text in APP.read(instance).items() if ".txt" in name},
    {"notes.txt": b"Call the harbour office.\n", "archive/tides.txt": TIDES},
    answers={"time": "14:52"},
    files={"tides.txt": TIDES},
)

JOBS = [NOTEBOOK, UPLOAD]
