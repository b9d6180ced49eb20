"""The checks that the harness adds to every test can fail."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import hub_logs

TESTS = """
import logging
from tests.harness.hub import Hub
from tests.harness.hub_logs import expect_error

def log(hub, line):
    with open(hub.home.hub_log, "a") as file:
        print(line, file=file)

def test_bad_shared_hub(hub):
    log(hub, "2030-01-02 03:04:05,678 ERROR Broken")

def test_good_after_a_bad_one(hub):
    log(hub, "2030-01-02 03:04:06,678 WARNING An ERROR of no importance")

def test_bad_new_hub(new_hub):
    log(new_hub, "Traceback (most recent call last):")

def test_bad_hub_without_a_fixture(tmp_path):
    log(Hub(tmp_path), "2030-01-02 03:04:05,678 ERROR Broken")

def test_bad_in_this_process():
    logging.getLogger("pilothouse.hub").error("Broken")

def test_good_expected(new_hub):
    expect_error("Broken")
    log(new_hub, "2030-01-02 03:04:05,678 ERROR Broken")

def test_bad_beside_an_expected_one(new_hub):
    expect_error("Broken")
    log(new_hub, "2030-01-02 03:04:05,678 ERROR Broken")
    log(new_hub, "2030-01-02 03:04:05,679 ERROR Another")

def test_bad_expected_in_vain():
    expect_error("Broken")
"""
BROKEN_HUB = """
from pilothouse.base.concurrency import spawn
from pilothouse.hub import server

async def divide():
    1 / 0

async def run(*arguments, run=server._run):
    spawn(divide())
    await run(*arguments)

server._run = run
import pilothouse.__main__
"""


def test_an_error_in_any_hubs_log_fails_the_test(tmp_path):
    (tmp_path / "test_inner.py").write_text(TESTS)
    options = ["--disable-plugin-autoload", "-p", "tests.conftest", "-p", "no:cacheprovider", "-rE"]
    command = [sys.executable, "-m", "pytest", *options, "--basetemp", tmp_path / "inner", tmp_path]
    root = Path(__file__).parent.parent
    printed = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout
    failed = re.findall(r"^ERROR \S*::(\w+)", printed, re.MULTILINE)
    assert failed == re.findall(r"test_bad_\w+", TESTS), printed


def test_a_real_hubs_failed_background_task_is_noticed(new_hub):
    with new_hub.in_foreground([sys.executable, "-c", BROKEN_HUB, "serve"]):
        new_hub.status()
    with pytest.raises(pytest.fail.Exception, match="ZeroDivisionError"):
        hub_logs.check()
