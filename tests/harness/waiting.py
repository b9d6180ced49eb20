"""Waits for a condition, so that no test depends on the machine's speed."""

import time

import anyio

PATIENCE = 30


def _pause(began):
    """Longer as the wait goes on, since each try may cost a call to the hub."""
    return min(max((time.monotonic() - began) / 10, 0.02), 0.1)


def eventually(condition, seconds=PATIENCE):
    """Wait until `condition()` is truthy, and return that value."""
    began = time.monotonic()
    while not (value := condition()):
        assert time.monotonic() < began + seconds, "the condition never held"
        time.sleep(_pause(began))
    return value


async def soon(condition, seconds=PATIENCE):
    """`eventually`, for async tests."""
    began = time.monotonic()
    with anyio.fail_after(seconds):
        while not (value := condition()):
            await anyio.sleep(_pause(began))
    return value
