"""Implements `pilothouse demo`, in a throwaway home, for a person or for a scripted operator."""

import asyncio
import json
import secrets
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from pilothouse.base.failures import upstream_error
from pilothouse.base.home import Home
from pilothouse.base.text import printable
from pilothouse.browser.launch.executable import find_browser
from pilothouse.cli.demo.agent import work_folder
from pilothouse.cli.demo.shop import Shop, open_shop
from pilothouse.cli.demo.story import OPENING, Story
from pilothouse.cli.stop import stop_hub
from pilothouse.config.loader import ConfigProblem, parse, read_text

_STEP_SECONDS = 1
_EXIT_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)


def run_demo(home: Home, screenshots: str | None) -> int:
    """Run the demo, and return the exit status.

    Of the user's own home, only the choice of browser is used.
    """
    try:
        configured = parse(read_text(home.config_file), home.config_file).browser.executable
    except ConfigProblem as problem:
        raise upstream_error(str(problem)) from None
    browser = find_browser(configured)
    interactive = screenshots is None and sys.stdin.isatty() and sys.stdout.isatty()
    if screenshots is not None:
        Path(screenshots).mkdir(parents=True, exist_ok=True)
    with _demo_setup(browser, _STEP_SECONDS if interactive else 0) as (demo_home, shop, story):
        if interactive:
            return _run_interactive(demo_home, story)
        pictures = None if screenshots is None else Path(screenshots).absolute()
        # The console shows paths relative to its working folder, and records to it.
        with chdir(work_folder(demo_home)):
            return _run_headless(demo_home, shop, story, pictures)


@contextmanager
def _demo_setup(browser: str, step_seconds: float) -> Iterator[tuple[Home, Shop, Story]]:
    """Set up a throwaway home, the shop and the agents, and remove them all afterwards."""
    for signal_number in _EXIT_SIGNALS:
        signal.signal(signal_number, _exit_on_signal)
    with tempfile.TemporaryDirectory(prefix="pilothouse-demo-") as root, open_shop() as shop:
        home = Home(root)
        config = f"[browser]\nexecutable = {json.dumps(browser, ensure_ascii=False)}\n"
        config += "[watching]\nenabled = false\n"  # the user's own sessions are no part of it
        Path(home.config_file).write_text(config, "utf-8")
        work_folder(home).mkdir()
        story = Story(home, shop, step_seconds)
        try:
            yield home, shop, story
        finally:
            for signal_number in _EXIT_SIGNALS:
                signal.signal(signal_number, signal.SIG_IGN)
            story.stop()
            # A call that was just being sent starts a hub again, and then waits on it.
            while stop_hub(home) or not story.has_ended(within=0.2):
                pass
            stop_hub(home)
            shutil.rmtree(home.run_folder, ignore_errors=True)  # outside a home with a long path


def _exit_on_signal(number: int, _: object) -> None:
    try:
        # Between tasks: raised inside one of the console's, it would print a traceback.
        asyncio.get_running_loop().call_soon_threadsafe(sys.exit, 128 + number)
    except RuntimeError:
        sys.exit(128 + number)


def _run_interactive(home: Home, story: Story) -> int:
    from pilothouse_tui.app import Console, show

    console = Console(home, caption=OPENING)
    story.begin(show_caption=console.set_caption)
    status = show(console)
    print("The demo is over. To supervise your own agents, run: pilothouse")
    return status


def _run_headless(home: Home, shop: Shop, story: Story, pictures: Path | None) -> int:
    from pilothouse.cli.demo.checks import find_problems
    from pilothouse_tui.demo import ScreenTimeout, run_scripted_operator

    def report(line: str) -> None:
        print(printable(line), flush=True)

    report("A scripted operator plays the demo in the real console, headless.\n")
    password = secrets.token_hex(6)
    story.begin(report=report)
    try:
        run_scripted_operator(home, story, password, pictures, report)
    except ScreenTimeout as stuck:
        problems = [*story.failures, str(stuck)]
    else:
        problems = find_problems(story, shop, home, password)
    if problems:
        print(printable("\n".join(["The demo failed.", *problems])), file=sys.stderr)
        return 1
    report("\nThe shop had no order before the approval, and has exactly one now.")
    report("The video plays. The password is in no reply and no file of the hub.")
    return 0
