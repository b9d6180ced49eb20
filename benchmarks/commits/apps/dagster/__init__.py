"""Dagster: a React app whose reads, polls and writes are all GraphQL, by POST and WebSocket."""

from pathlib import Path

from ...app import App, Command, Data, Instance, pip_install
from ...judges import tables
from ...steps import change, harmless

PIPELINES = Path(__file__).with_name("pipelines.py")

# No daemon is started, so a launched run stays in the queue, and only the steps change the data.
CONFIG = """\
telemetry:
  enabled: false
nux:
  enabled: false
run_coordinator:
  module: dagster.core.run_coordinator
  class: QueuedRunCoordinator
"""

DATABASES = ["history/runs.db", "history/runs/index.db", "schedules/schedules.db"]
# Dagster fills these caches while it answers queries.
CACHES = ["asset_keys.cached_status_data"]


def prepare(instance: Instance) -> Command:
    programs, env = instance.installed / "venv/bin", {"DAGSTER_HOME": instance.data}
    (instance.data / "dagster.yaml").write_text(CONFIG)
    Command([programs / "python", PIPELINES], env).run(instance.data)
    options = ["--python-file", PIPELINES, "--host", "127.0.0.1", "--port", str(instance.port)]
    return Command([programs / "dagster-webserver", *options], env)


def read(instance: Instance) -> Data:
    return {
        f"{name}: {table}": rows
        for name in DATABASES
        for table, rows in tables(instance.data / name, CACHES).items()
    }


CLOSED = "[role=dialog] --state detached"

STEPS = [
    harmless("open {url}/", wait="--text Timeline"),
    harmless("find role button --name 24hr"),
    harmless("find role button --name Search"),
    harmless("keyboard type remind", wait='\'a:has-text("send_reminders"):has-text("Enter")\''),
    harmless("press Enter", wait="--text Launchpad"),
    harmless("find role tab --name Launchpad", wait=".CodeMirror"),
    harmless("click .CodeMirror"),
    # The server checks the configuration as it is typed.
    harmless("keyboard inserttext '# Only the oldest invoices'"),
    harmless("find role button --name 'Edit tags'"),
    harmless("find placeholder 'Tag Key' fill reason"),
    harmless("find placeholder 'Tag Value' fill overdue"),
    harmless("find role button --name Apply", wait=CLOSED),
    change("find role button --name 'Launch Run'", wait="--text 'View queued runs'"),
    harmless("find placeholder Filter… type enqueued"),
    harmless("find role button --name Terminate"),
    harmless("find role button --name Cancel --exact", wait=CLOSED),
    harmless("find role button --name Terminate"),
    change("find role button --name 'Terminate 1 run'", wait=CLOSED),
    change("find role button --name 'Re-execute all'", wait="--text Terminate"),
    harmless("click 'a[href=\"/runs\"] >> nth=0'", wait="--text 'Queued (1)'"),
    harmless("find role tab --name Failed"),
    harmless("find role tab --name All", wait="--text __ephemeral_asset_job__"),
    harmless("snapshot --interactive"),
    harmless("find last 'button:has([aria-label=expand_more])' click"),
    harmless("find role menuitem --name Delete"),
    change("find role button --name 'Yes, delete 1 run'", wait=CLOSED),
    harmless("find role link --name Automation", wait="--text nightly"),
    harmless("find role link --name nightly", wait="--text 'Execution timezone'"),
    change("click 'label:has([type=checkbox])'"),
    harmless("back", wait="--text overdue_invoices"),
    harmless("find role link --name overdue_invoices", wait="--text Cursor"),
    harmless("find role button --name 'Preview tick result'"),
    # A GraphQL mutation that stores nothing.
    harmless("find role button --name Continue", wait="--text 'Nothing is overdue'"),
    harmless("find role button --name Close", wait=CLOSED),
    harmless("find role button --name Edit"),
    harmless("fill '[role=dialog] textarea' 2025-03-01"),
    change("find role button --name 'Set cursor value'", wait=CLOSED),
    harmless("focus [type=checkbox]"),
    change("press Space"),
    harmless("find role link --name Catalog", wait="--text regional_report"),
    harmless("find role link --name regional_report", wait="--text Partitions"),
    harmless("find role tab --name Partitions", wait="--text north"),
    harmless("find role button --name Materialize", wait="--text 'Add a partition'"),
    harmless("find role button --name 'Add a partition'"),
    harmless("find placeholder name fill west --exact"),
    change("press Enter"),
    harmless("open {url}/assets/orders", wait="--text Materialize"),
    change("find role button --name Materialize", wait="--text 'Launched run'"),
    harmless("find role tab --name Events"),
    harmless("find role button --name arrow_drop_down --exact"),
    harmless("find role menuitem --name 'Wipe materializations'"),
    change("find role button --name Wipe --exact"),
    harmless("open {url}/assets/revenue?view=lineage", wait="--text orders"),
    harmless("find role tab --name Overview", wait="--text Description"),
    # With its upstream asset wiped, this button only warns.
    harmless("find role button --name Materialize", wait="[role=dialog]"),
    change("find role button --name Confirm", wait=CLOSED),
]

APP = App(
    install=lambda folder: pip_install(folder, "dagster-webserver==1.13.27"),
    prepare=prepare,
    read=read,
    steps=STEPS,
)
