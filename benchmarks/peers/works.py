"""What is measured. Each work takes a tool and gives one figure, having checked the result."""

import itertools
import subprocess
import sys
import time

import psutil

from benchmarks.peers.tools import ref_in

_numbers = itertools.count(1)


def _since(began):
    return (time.perf_counter() - began) * 1000


def form(tool, site):
    vessel, began = f"Tern {next(_numbers)}", time.perf_counter()
    tool.open(f"{site}/form")
    snapshot = tool.snapshot()
    tool.fill(ref_in(snapshot, "textbox", "Vessel"), vessel)
    tool.click(ref_in(snapshot, "button", "Book"))
    assert f"Booked for {vessel}" in tool.snapshot()
    return _since(began)


def form_with_pauses(tool, site):
    """A model takes its time between calls, which is not counted."""
    vessel, spent = f"Tern {next(_numbers)}", []

    def timed(call, *arguments):
        time.sleep(0.3)
        began = time.perf_counter()
        reply = call(*arguments)
        spent.append(_since(began))
        return reply

    timed(tool.open, f"{site}/form")
    snapshot = timed(tool.snapshot)
    timed(tool.fill, ref_in(snapshot, "textbox", "Vessel"), vessel)
    timed(tool.click, ref_in(snapshot, "button", "Book"))
    assert f"Booked for {vessel}" in timed(tool.snapshot)
    return sum(spent)


def form_by_replies(tool, site):
    """A tool takes a snapshot only if its last reply has not shown what is needed."""
    vessel, began = f"Tern {next(_numbers)}", time.perf_counter()
    opened = tool.open(f"{site}/form")
    page = opened if 'textbox "Vessel' in opened else tool.snapshot()
    tool.fill(ref_in(page, "textbox", "Vessel"), vessel)
    clicked = tool.click(ref_in(page, "button", "Book"))
    assert f"Booked for {vessel}" in clicked or f"Booked for {vessel}" in tool.snapshot()
    return _since(began)


def rows(count):
    def first_snapshot(tool, site):
        tool.open(f"{site}/rows/{count}")
        began = time.perf_counter()
        assert "Vessel 1" in tool.snapshot()
        return _since(began)

    return first_snapshot


def row_by_ref(count):
    def fill_and_click(tool, site):
        tool.open(f"{site}/editable/{count}")
        snapshot = tool.snapshot()
        berth, began = f"Quay {next(_numbers)}", time.perf_counter()
        tool.fill(ref_in(snapshot, "textbox", "Berth"), berth)
        tool.click(ref_in(snapshot, "button", "Book"))
        spent = _since(began)
        assert f"Booked {berth}" in tool.text("#result")
        return spent

    return fill_and_click


def further_session(tool, site):
    tool.open(f"{site}/form")
    session, began = f"s{next(_numbers)}", time.perf_counter()
    tool.open(f"{site}/form", session)
    spent = _since(began)
    tool.close(session)
    return spent


def ten_sessions(tool, site):
    """PSS shares each page of memory among its users, so a sum counts it once."""
    further = [f"s{next(_numbers)}" for _ in range(9)]
    for session in ["main", *further]:
        tool.open(f"{site}/form", session)
    time.sleep(2)
    processes = [each for root in tool.roots() for each in (root, *root.children(recursive=True))]
    alive = [each for each in processes if each.status() != psutil.STATUS_ZOMBIE]
    size = sum(each.memory_full_info().pss for each in alive)
    for session in further:
        tool.close(session)
    return size / 2**20


def cli_call(tool, site):
    tool.open(f"{site}/form")
    command, began = [tool.program, "--session", "main", "get", "title"], time.perf_counter()
    assert b"Harbour" in subprocess.run(command, env=tool.env, capture_output=True).stdout
    return _since(began)


def bare_python():
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", "pass"], capture_output=True, check=True)
    return _since(began)
