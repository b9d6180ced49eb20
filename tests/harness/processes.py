"""Checks that processes have ended."""

from contextlib import suppress

import psutil

from tests.harness.waiting import eventually


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def assert_ended(processes):
    with suppress(AssertionError):
        eventually(lambda: not any(map(is_running, processes)))
    assert not [process.cmdline()[:3] for process in processes if is_running(process)]
