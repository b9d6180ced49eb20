"""The benchmark's command line. It fails if a case is broken, whatever the figures are."""

import argparse
import signal
import sys
from contextlib import suppress
from pathlib import Path

from . import __doc__ as about
from . import report, runner
from .app import INSTALLED, App, Fault, running
from .apps import discover


def main() -> None:
    apps = discover()
    parser = argparse.ArgumentParser("benchmarks/commits", description=about.splitlines()[0])
    parser.add_argument(
        "--apps",
        type=lambda text: Path(text).resolve(),
        default=INSTALLED,
        metavar="FOLDER",
        help="where the apps are installed and kept",
    )
    parser.add_argument("--only", action="append", metavar="APP,...", help=", ".join(apps))
    parser.add_argument("--unseen", action="store_true", help="also run the unseen apps")
    parser.add_argument("--verbose", action="store_true", help="print every step and prompt")
    parser.add_argument("--serve", choices=apps, metavar="APP", help="only start it, to try steps")
    options = parser.parse_args()

    allowed = [name for name, app in apps.items() if options.unseen or not app.unseen]
    names = ",".join(options.only).split(",") if options.only else allowed
    for name in set(names) - set(allowed):
        parser.error(f"{name} needs --unseen" if name in apps else f"no such app: {name}")

    # So that the app and the hub are stopped on the way out.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if options.serve:
            _serve(apps[options.serve], options.apps / options.serve)
        else:
            _measure({name: apps[name] for name in names}, options.apps, options.verbose)
    except Fault as fault:
        sys.exit(f"The run is void. {fault}")


def _serve(app: App, folder: Path) -> None:
    with running(app, folder) as instance, suppress(KeyboardInterrupt):
        print(f"Serving {instance.url} from {instance.data}. Ctrl+C stops it.", flush=True)
        signal.pause()


def _measure(apps: dict[str, App], folder: Path, verbose: bool) -> None:
    groups: dict[str, dict[str, list[runner.Outcome]]] = {}
    for name, app in sorted(apps.items(), key=lambda item: item[1].unseen):
        print(f"Running {name}: {len(app.steps)} steps", file=sys.stderr, flush=True)
        outcomes = groups.setdefault("unseen" if app.unseen else "tuned", {})[name] = []
        with running(app, folder / name) as instance:
            for outcome in runner.run(app, instance):
                outcomes.append(outcome)
                if verbose:
                    text = report.describe(outcome.step.label, name, outcome, outcome.prompts)
                    print(f"{outcome.seconds:4.1f} s  {text}", flush=True)

    print(report.table(groups), end="\n\n")
    broken = 0
    for group in groups.values():
        for name, outcomes in group.items():
            for kind, outcome, prompts in report.findings(outcomes):
                print(report.describe(kind, name, outcome, prompts))
                broken += kind == "broken"
    if broken:
        sys.exit(f"Broken cases, which the figures leave out: {broken}.")
