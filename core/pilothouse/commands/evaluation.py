"""Runs an agent's JavaScript in the page, on the origin that it was approved for and no other."""

import json
from typing import Any

from pilothouse.browser.scripts import script
from pilothouse.commands.outcome import Outcome
from pilothouse.commands.stage import Stage
from pilothouse.effects import Effect, Need
from pilothouse.failures import Category, Failure, refused
from pilothouse.origins import is_site


async def run_code(stage: Stage, source: str, *, as_test: bool = False) -> dict[str, Any]:
    tab = stage.tab
    stage.require(Need(Effect.CODE, tab.origin))
    # The page itself checks, since it can navigate between the gate and this call.
    origin = tab.origin if is_site(tab.origin) else None
    answer: dict[str, Any] = await tab.frame.evaluate(script("evaluate"), [source, origin, as_test])
    if "moved" in answer:
        raise refused("The page moved to another origin, so the code did not run. Repeat it.")
    if "thrown" in answer:
        raise Failure(Category.SCRIPT_ERROR, f"The code threw {answer['thrown']}")
    return answer


async def evaluate(stage: Stage, source: str) -> Outcome:
    data: dict[str, Any] = {"result": None, "origin": stage.tab.frame.url}
    stage.if_dialog = Outcome(dict(data), "The code is paused, and its result will be lost.")
    answer = await run_code(stage, source)
    if "unserializable" in answer:
        return Outcome(data | answer, answer["unserializable"])
    try:
        data["result"] = result = json.loads(answer["json"])
        _refuse_depth(result)
    except RecursionError:
        raise Failure(
            Category.SCRIPT_ERROR, "The result nests more than 100 levels deep."
        ) from None
    return Outcome(data, answer["json"] if not isinstance(result, str) else result)


def _refuse_depth(value: Any) -> None:
    level = [value]
    for _ in range(100):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
        if not level:
            return
    raise RecursionError
