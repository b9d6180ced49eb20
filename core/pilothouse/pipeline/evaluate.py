"""Runs an agent's JavaScript in the page, on the origin that it was approved for and no other."""

import json
import re
from contextlib import suppress
from typing import Any

import anyio.to_thread

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Category, Failure, upstream_error
from pilothouse.base.json_input import nests_over
from pilothouse.base.origins import is_site
from pilothouse.browser import page_world
from pilothouse.browser.scripts import script
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import Outcome

LONGEST_RESULT = 32_000_000  # characters of JSON
_DEEPEST = 100
_LONG = 100_000
_READS_FIELDS = re.compile(r"value|FormData|Storage", re.IGNORECASE)


async def run_code(ctx: StepContext, source: str, *, as_test: bool = False) -> dict[str, Any]:
    tab = ctx.tab
    ctx.require(Permission(Effect.CODE, tab.origin))
    # The page itself checks, since it can navigate between the gate and this call.
    origin = tab.origin if is_site(tab.origin) else None
    order = {"source": source, "origin": origin, "asTest": as_test, "longest": LONGEST_RESULT}
    browser = ctx.browser
    browser.note_code(tab)
    try:
        answer: dict[str, Any] = await page_world.evaluate(
            tab.frame, script("browser/js/evaluate.js"), order
        )
    finally:
        browser.note_code(tab)  # the page may have moved on before the code reached it
    if "moved" in answer:
        raise upstream_error(
            "The page moved to another origin, so the code did not run. Repeat it."
        )
    if "tooLong" in answer:
        raise Failure(
            Category.SCRIPT_ERROR,
            f"The code ran, but its result has {answer['tooLong']:,} characters, and the limit is "
            f"{LONGEST_RESULT:,}. Keep it in a variable, and return it in parts.",
        )
    if "thrown" in answer:
        raise Failure(Category.SCRIPT_ERROR, f"The code threw {answer['thrown']}")
    return answer


async def evaluate(ctx: StepContext, source: str) -> Outcome:
    data: dict[str, Any] = {"result": None, "origin": ctx.tab.frame.url}
    ctx.if_dialog = Outcome(dict(data), "The code is paused, and its result will be lost.")
    answer = await run_code(ctx, source)
    if "unserializable" in answer:
        return Outcome(data | answer, answer["unserializable"])
    if len(answer["json"]) > _LONG:
        result = await anyio.to_thread.run_sync(_read_result, answer["json"])
    else:
        result = _read_result(answer["json"])
    text = answer["json"]
    if len(text) <= _LONG and ctx.session.private:
        masked = ctx.session.private.without_short_values(
            result, bool(_READS_FIELDS.search(source))
        )
        if masked != result:
            result, text = masked, json.dumps(masked, ensure_ascii=False, separators=(",", ":"))
    return Outcome(data | {"result": result}, result if isinstance(result, str) else text)


def _read_result(text: str) -> Any:
    with suppress(RecursionError):
        if not nests_over(_DEEPEST, result := json.loads(text)):
            return result
    raise Failure(Category.SCRIPT_ERROR, f"The result nests more than {_DEEPEST} levels deep.")
