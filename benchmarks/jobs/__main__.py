"""The benchmark's command line. It fails if Pilothouse leaves a job unfinished."""

import argparse
import signal
import sys
import time
from fnmatch import fnmatch
from pathlib import Path

from benchmarks import jobs
from benchmarks.commits.app import INSTALLED, Fault
from benchmarks.jobs import report, runner
from benchmarks.jobs.plans import JOBS
from benchmarks.jobs.steps import Job
from benchmarks.jobs.tools import TOOLS, Pilothouse


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.jobs", description=jobs.__doc__.splitlines()[0]
    )
    add = parser.add_argument
    add("--apps", type=Path, default=INSTALLED, metavar="FOLDER", help="where the apps are kept")
    add("--only", default="*", metavar="JOB,...", help=f"names, apps or globs: {', '.join(JOBS)}")
    add("--tools", default=",".join(TOOLS), metavar="TOOL,...", help=", ".join(TOOLS))
    add("--held-back", action="store_true", help="also run the jobs that are held back")
    add("--transcripts", type=Path, metavar="FOLDER", help="write every call and reply here")
    options = parser.parse_args()
    options.tools = options.tools.split(",")
    for name in set(options.tools) - set(TOOLS):
        parser.error(f"no tool is called {name}")
    options.jobs = {}
    for glob in options.only.split(","):
        named = [job for name, job in JOBS.items() if fnmatch(f"{name}-", f"{glob}-*")]
        allowed = {job.name: job for job in named if options.held_back or not job.held_back}
        if not allowed:
            parser.error(f"{glob} needs --held-back" if named else f"no job is called {glob}")
        options.jobs |= allowed
    return options


def measure(job: Job, tool: str, options: argparse.Namespace) -> runner.Result:
    began = time.monotonic()
    result = runner.run(job, TOOLS[tool], options.apps.resolve())
    took, reason = f"in {time.monotonic() - began:.0f} s", result.failure.partition("\n")[0]
    print(f"{job.name}, {tool}: {report.figures(result)} {took} {reason}", file=sys.stderr)
    if options.transcripts:
        options.transcripts.mkdir(parents=True, exist_ok=True)
        (options.transcripts / f"{job.name}.{tool}.txt").write_text(report.transcript(result))
    return result


def main() -> None:
    options = parse()
    # So that the app and the tool are stopped on the way out.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        results = {
            name: {tool: measure(job, tool, options) for tool in options.tools}
            for name, job in options.jobs.items()
        }
    except Fault as fault:
        sys.exit(f"The run is void. {fault}")
    print(report.table(results, options.tools))
    if Pilothouse.name in options.tools:
        print("Pilothouse ran with its defaults, and rules that allow commits and uploads.")
        if failed := [name for name, each in results.items() if each[Pilothouse.name].failure]:
            sys.exit(f"Pilothouse did not finish {', '.join(failed)}.")


main()
