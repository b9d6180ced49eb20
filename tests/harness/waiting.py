import time

import anyio

PATIENCE = 30


def eventually(condition, seconds=PATIENCE):
    """Wait until `condition()` is truthy, and return that value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


async def soon(condition, seconds=PATIENCE):
    """`eventually`, for async tests."""
    with anyio.fail_after(seconds):
        while not (value := condition()):
            await anyio.sleep(0.02)
    return value
