"""`pilothouse demo`, with a terminal and without."""

import os
import re
import signal
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import pytest

from pilothouse.cli.demo.checks import find_problems
from pilothouse.cli.demo.shop import Shop
from pilothouse.cli.demo.story import Story
from tests.harness import hub_logs
from tests.harness.terminal import on_terminal
from tests.harness.waiting import eventually

SCREENSHOTS = Path(__file__).parent.parent / "screenshots"


@pytest.fixture
def temp():
    """The demo's temp folder. Not under `tmp_path`, which is too long for Chromium's sockets."""
    ended = threading.Event()

    def read_log(folder):
        """Keep the hub's log open, since the demo deletes it with its home."""
        while not ended.wait(0.1):
            for path in Path(folder).glob("pilothouse-demo-*/state/hub.log"):
                with path.open() as log:
                    ended.wait()
                    return log.read()
        return ""

    with tempfile.TemporaryDirectory(dir="/tmp") as folder, ThreadPoolExecutor(1) as thread:
        log = thread.submit(read_log, folder)
        yield Path(folder)
        ended.set()
        with suppress(FileNotFoundError):  # a demo that fails at once may delete it first
            hub_logs.scan(log.result(), "the demo's hub.log")


def words_in(svg):
    return " ".join(each.text for each in ElementTree.parse(svg).findall(".//{*}text"))


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.long
def test_without_a_terminal_the_story_is_played_and_pictured(new_hub, temp, tmp_path):
    pictures = tmp_path / "new" / "pictures"
    environment = {"TMPDIR": str(temp), "PILOTHOUSE_SESSION": "mine", "NO_COLOR": "1"}
    done = new_hub.cli("demo", "--screenshots", str(pictures), env=environment)
    assert (done.returncode, done.stderr) == (0, "")
    assert "low stock: anchor, mainsail" in done.stdout
    assert "Order 1042 is on its way" in done.stdout
    assert "buyer saved order.mp4" in done.stdout
    assert not list(temp.iterdir())
    assert not os.path.exists(new_hub.home.database), "the user's own home is left alone"

    assert sorted(os.listdir(pictures)) == sorted(os.listdir(SCREENSHOTS))
    assert re.search("Everything for the voyage.*Approve", words_in(pictures / "console.svg"))
    assert 'fill="#f0be6a"' in (pictures / "console.svg").read_text("utf-8"), "in colour"
    assert re.search("pending.*finished order.mp4", words_in(pictures / "recordings.svg"))
    assert not any(str(temp) in words_in(picture) for picture in pictures.iterdir())


def test_a_story_that_did_not_happen_is_a_failure(new_hub, temp):
    new_hub.configure("[browser]\nexecutable = 'false'\n")
    done = new_hub.cli("demo", env={"TMPDIR": str(temp)})
    assert done.returncode == 1
    assert "buyer gave up" in done.stderr
    assert "Traceback" not in done.stderr
    assert not list(temp.iterdir())


def test_the_verdict_rests_on_evidence(new_hub):
    shop = Shop()
    story = Story(new_hub.home, shop, 0)
    story.buyer.replies.append("The field holds hunter2")
    Path(new_hub.home.hub_log).write_text("typed hunter2")
    found = " ".join(find_problems(story, shop, new_hub.home, "hunter2"))
    for fault in (
        "forecast",
        "low stock",
        "order",
        "not play",
        "not pause",
        "told the",
        "stored the",
    ):
        assert fault in found


def test_a_missing_browser_is_named_before_anything_starts(new_hub):
    new_hub.configure("[browser]\nexecutable = '/no/such/browser'\n")
    done = new_hub.cli("demo")
    assert done.returncode == 1
    assert "missing-binary" in done.stderr


@pytest.mark.parametrize("ending", ["q", signal.SIGHUP])
def test_leaving_midway_ends_the_hub_and_removes_its_home(new_hub, temp, ending):
    with on_terminal(new_hub.env | {"TMPDIR": str(temp)}, "demo") as terminal:
        terminal.printed("Everything for the voyage")
        terminal.printed("This is the agent's page, live.")
        [lock] = temp.glob("pilothouse-demo-*/state/hub.lock")
        hub = int(lock.read_text())
        if ending == "q":
            terminal.type("q")
        else:
            terminal.process.send_signal(ending)
        assert terminal.process.wait(60) == (0 if ending == "q" else 128 + ending)
        terminal.printed("\x1b[?1049l")
        assert b"Traceback" not in terminal.output
    eventually(lambda: not is_running(hub))
    assert not list(temp.iterdir())
