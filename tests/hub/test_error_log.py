"""An internal error is logged with its place, and without its message."""

import asyncio
import logging

import anyio
import pytest

from pilothouse.base.concurrency import spawn
from pilothouse.base.error_log import log_internal_error

pytestmark = pytest.mark.anyio
SECRET = "hunter2-from-a-page"


async def fail_with_a_secret():
    raise ValueError(SECRET)


async def test_a_background_failure_is_logged_with_its_place(caplog):
    await asyncio.wait([spawn(fail_with_a_secret())])
    (record,) = caplog.records
    assert record.levelno == logging.ERROR
    assert record.message.startswith("A background task failed with ValueError:")
    assert __file__ in record.message
    assert "in fail_with_a_secret" in record.message
    assert SECRET not in caplog.text


async def test_a_task_that_ends_or_is_cancelled_logs_nothing(caplog):
    ended, cancelled = spawn(asyncio.sleep(0)), spawn(asyncio.sleep(60))
    await ended
    cancelled.cancel()
    await asyncio.wait([cancelled])
    assert not caplog.records


async def test_an_error_in_a_task_group_is_logged_with_its_own_place(caplog):
    with pytest.raises(ExceptionGroup) as raised:
        async with anyio.create_task_group() as group:
            group.start_soon(fail_with_a_secret)
    log_internal_error("A call", raised.value)
    assert "which holds ValueError:" in caplog.text
    assert "in fail_with_a_secret" in caplog.text
    assert SECRET not in caplog.text
