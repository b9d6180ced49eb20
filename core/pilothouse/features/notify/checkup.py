"""Finds what is wrong with the notices, for `doctor`. It sends nothing, and its functions block."""

import asyncio
from contextlib import suppress

from pilothouse.base.home import Home
from pilothouse.features.notify.delivery import DeliveryReport, deliver
from pilothouse.features.notify.failure_store import FailureStore
from pilothouse.features.notify.feature import PROBLEMS_PATH
from pilothouse.features.notify.notice_sender import notifier_name, problem_line
from pilothouse.protocol.client import one_call
from pilothouse.protocol.phone import NotifierInfo
from pilothouse.storage.vault import Vault


def problems_in_hub(home: Home) -> list[str] | None:
    """Returns the problems that a running hub has with notices, or None if no hub can say."""
    with suppress(OSError, ValueError):  # the hub's own check reports one that is stuck or old
        if answer := one_call.status(home, PROBLEMS_PATH):
            return list(answer["problems"])
    return None


def notice_problems(home: Home, urls: list[str]) -> list[str]:
    """Asks the hub. Without one, it checks each URL and looks up how its last notice fared."""
    if (problems := problems_in_hub(home)) is not None:
        return problems
    failures, problems = FailureStore(Vault(home.state_folder)), []
    for number, (source, report) in enumerate(zip(urls, asyncio.run(_check(urls)), strict=True), 1):
        if problem := report.problem or failures.get(source):
            name = notifier_name(report.service, number)
            problems.append(problem_line(NotifierInfo(name=name, problem=problem)))
    return problems


async def _check(urls: list[str]) -> list[DeliveryReport]:
    return await asyncio.gather(*(deliver(source, None) for source in urls))
