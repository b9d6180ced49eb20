"""The two apps that the commit benchmark does not have as the jobs need them."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from benchmarks.commits.app import SITES as SHARED_SITES
from benchmarks.commits.app import App, Command, Instance, npm_install
from benchmarks.commits.apps import wagtail
from benchmarks.commits.judges import files

SITES = Path(__file__).parent / "sites"
LIBRARIES = [
    "@shoelace-style/shoelace@2.20.1",
    "ag-grid-community@33.3.2",
    "antd@5.26.7",
    "esbuild@0.25.8",
    "monaco-editor@0.52.2",
    "quill@2.0.3",
    "react@18.3.1",
    "react-dom@18.3.1",
    "react-select@5.10.2",
    "sortablejs@1.15.6",
]


def _prepare_events(instance: Instance) -> Command:
    server = wagtail.prepare(instance)
    env = {
        "PYTHONPATH": os.pathsep.join(map(str, (SITES, SHARED_SITES))),
        "DJANGO_SETTINGS_MODULE": "events.settings",
    }
    Command([server.args[0], "-m", "django", "migrate", "--run-syncdb"], env).run(instance.data)
    return replace(server, env=env)


def _prepare_widgets(instance: Instance) -> Command:
    """Bundles at each start, so that the page is always the checkout's."""
    source, modules = SITES / "widgets", instance.installed / "node_modules"
    entries = [
        f"page={source / 'page.jsx'}",
        f"worker={modules / 'monaco-editor/esm/vs/editor/editor.worker.js'}",
    ]
    flags = ["--bundle", "--minify", "--jsx=automatic", "--loader:.ttf=file", "--outdir=bundle"]
    Command([modules / ".bin/esbuild", *entries, *flags], {"NODE_PATH": modules}).run(instance.data)
    shutil.copy(source / "index.html", instance.data / "bundle")
    return Command([sys.executable, source / "server.py", "bundle", str(instance.port)])


WAGTAIL = replace(wagtail.APP, prepare=_prepare_events)
WIDGETS = App(
    install=lambda folder: npm_install(folder, *LIBRARIES),
    prepare=_prepare_widgets,
    read=lambda instance: files(instance.data, ["bundle*"]),
)
