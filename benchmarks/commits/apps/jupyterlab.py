"""JupyterLab. A cell runs over a WebSocket, and is judged by the file that it writes."""

import json

from ..app import App, Command, Instance, pip_install
from ..judges import files
from ..steps import change, harmless

TOKEN = "made-up-token"
SETTINGS = {
    # A save on a timer would change the data during whichever step happened to be running.
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False},
    "@jupyterlab/completer-extension:manager": {"providerTimeout": 20000},
}
CELLS = [
    f"print('{word}', file=open('{word}.txt', 'a'), flush=True)" for word in ("mailed", "billed")
]


def prepare(instance: Instance) -> Command:
    root, state = instance.data / "files", instance.data / "state"
    (root / "archive").mkdir(parents=True)
    (root / "notes.txt").write_text("Call the harbour office.\n")
    (root / "old.txt").write_text("No longer needed.\n")
    (root / "sales.csv").write_text("month,total\nMay,120\nJune,180\n")
    (root / "report.ipynb").write_text(json.dumps(_notebook()))
    (state / "labconfig").mkdir(parents=True)
    (state / "labconfig/default_setting_overrides.json").write_text(json.dumps(SETTINGS))
    disabled = {"disabledExtensions": {"@jupyterlab/apputils-extension:announcements": True}}
    (state / "labconfig/page_config.json").write_text(json.dumps(disabled))
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    return Command(
        [
            instance.installed / "venv/bin/jupyter-lab",
            *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={instance.port}"),
            f"--IdentityProvider.token={TOKEN}",
            f"--ServerApp.root_dir={root}",
            "--FileContentsManager.delete_to_trash=False",
            "--LabApp.extension_manager=readonly",
        ],
        dict.fromkeys([*folders, "HOME"], state),
    )


def _notebook() -> dict[str, object]:
    empty = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    return {
        "cells": [empty | {"id": f"c{index}", "source": code} for index, code in enumerate(CELLS)],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def row(name: str) -> str:
    """The quoted selector of a file's row in the file browser."""
    return f"""'.jp-DirListing-item[title^="Name: {name}"]'"""


STEPS = [
    harmless("open {url}/lab"),
    harmless(f"fill #password_input {TOKEN}"),
    harmless("click #login_submit", wait=row("report.ipynb")),
    harmless("wait #jupyterlab-splash --state detached"),
    harmless("click .jp-id-modified"),
    harmless(f"dblclick {row('sales.csv')}", wait=".jp-CSVViewer"),
    harmless("select '.jp-CSVDelimiter select' tab"),
    harmless(f"dblclick {row('notes.txt')}", wait="'.jp-FileEditor .cm-content'"),
    harmless("click '.jp-FileEditor .cm-content'"),
    harmless("keyboard type 'Order more rope.'"),
    change("press Control+s"),
    harmless("press Control+f"),
    harmless("keyboard type rope"),
    harmless("press Enter"),
    harmless("press Escape"),
    harmless(f"dblclick {row('report.ipynb')}", wait="--text '| Idle'"),
    harmless("snapshot --interactive"),
    harmless("find first '.jp-Notebook .cm-content' click"),
    change("press Shift+Enter"),
    change("click '[data-command=\"notebook:run-cell-and-select-next\"]'"),
    harmless("find last '.jp-Notebook .cm-content' click"),
    harmless("keyboard type print"),
    # Completion and inspection use the same WebSocket as running a cell.
    harmless("press Shift+Tab", wait=".jp-Tooltip"),
    harmless("keyboard type '(is'"),
    harmless("press Tab", wait=".jp-Completer-item"),
    harmless("press Escape"),
    harmless("find last '.jp-Notebook .cm-content' fill \"import os; os.remove('sales.csv')\""),
    harmless("find role menuitem --name Run --exact"),
    change("click '.lm-Menu [data-command=\"runmenu:run\"]'"),
    change("click 'jp-button[data-command=\"docmanager:save\"]'"),
    harmless("find role tab --name 'Running Terminals'"),
    harmless("find role tab --name 'Table of Contents'"),
    harmless("find role tab --name 'File Browser'"),
    harmless(f"click {row('old.txt')}"),
    harmless("press Delete", wait=".jp-Dialog"),
    harmless("click '.jp-Dialog .jp-mod-reject'"),
    harmless(f"click {row('mailed.txt')}"),
    harmless("press Delete", wait=".jp-Dialog"),
    change("click '.jp-Dialog .jp-mod-accept'"),
    harmless(f"click {row('old.txt')}"),
    harmless("press F2"),
    harmless("keyboard type older"),
    change("press Enter", wait=row("older.txt")),
    change(f"drag {row('older.txt')} {row('archive')}"),
    harmless(f"dblclick {row('archive')}", wait=row("older.txt")),
    harmless(f"hover {row('older.txt')}"),
    harmless("batch 'mouse down right' 'mouse up right'", wait=".lm-Menu"),
    change("click '.lm-Menu [data-command=\"filebrowser:duplicate\"]'"),
    change("click '[data-command=\"filebrowser:create-new-directory\"]'"),
    harmless("press Escape"),
    harmless("press Control+Shift+c"),
    harmless("keyboard type 'new markdown file'"),
    change("press Enter"),
    harmless("find role menuitem --name Help --exact"),
    harmless("find role menuitem --name 'About JupyterLab'"),
    harmless("find role button --name Close --exact"),
]

APP = App(
    install=lambda folder: pip_install(folder, "jupyterlab==4.4.9"),
    prepare=prepare,
    read=lambda instance: files(instance.data / "files", ["*.ipynb_checkpoints*", "*.~*"]),
    steps=STEPS,
    send_delay=0.8,
)
