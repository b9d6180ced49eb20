"""Declares the verbs for the localStorage and sessionStorage of the page or the selected frame."""

from functools import partial

from pilothouse.base.effects import Effect
from pilothouse.base.failures import upstream_error
from pilothouse.browser import isolated_world
from pilothouse.browser.scripts import script
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Operand, verb
from pilothouse.redaction import storage_value

_PROBLEMS = {
    "SecurityError": "This page has no storage. Open a page of the site first.",
    "QuotaExceededError": "Nothing was set: the site's storage is full.",
}


async def _access_storage(ctx: StepContext, area: str, *request: str) -> dict[str, str]:
    """Runs a "get", "set" or "clear" in the page, and returns the storage's items after it."""
    found = await isolated_world.evaluate(
        ctx.tab.frame, script("features/state/js/web-storage.js"), [area, *request]
    )
    if problem := found.get("problem"):
        raise upstream_error(_PROBLEMS.get(problem, f"The page's storage failed with {problem}."))
    return {item["name"]: item["value"] for item in found["items"]}


async def read(area: str, ctx: StepContext, key: str | None) -> Outcome:
    items = await _access_storage(ctx, area, "get")
    shown = {name: storage_value(name, items[name]) for name in sorted(items)}
    if key is None:
        lines = [f"{name}: {value}" for name, value in shown.items()]
        return Outcome({"data": shown}, "\n".join(lines) or f"{area}Storage is empty.")
    text = f"{key}: {shown[key]}" if key in shown else f"{area}Storage has no item {key}."
    return Outcome({"key": key, "value": shown.get(key)}, text)


async def write(area: str, ctx: StepContext, key: str, value: str) -> Outcome:
    if (await _access_storage(ctx, area, "set", key, value)).get(key) != value:
        raise upstream_error(f"The page did not keep the item {key}.")
    return Outcome({"set": True}, f"Set {key} in {area}Storage.")


async def clear(area: str, ctx: StepContext) -> Outcome:
    if await _access_storage(ctx, area, "clear"):
        raise upstream_error(f"The page did not let {area}Storage be cleared.")
    return Outcome({"cleared": True}, f"Cleared {area}Storage.")


for _area in ("local", "session"):
    _name = f"storage {_area}"
    verb(
        _name,
        Effect.CREDENTIALS,
        f"Read {_area}Storage, or one item. Values are masked, except plain settings.",
        Operand("key", optional=True),
        aliases=(f"{_name} get",),
        repeatable=True,
    )(partial(read, _area))
    verb(
        f"{_name} set",
        Effect.CREDENTIALS,
        f"Set an item of {_area}Storage.",
        Operand("key"),
        Operand("value", arg_types.SECRET),
        repeatable=True,
    )(partial(write, _area))
    verb(f"{_name} clear", Effect.CREDENTIALS, f"Empty {_area}Storage.", repeatable=True)(
        partial(clear, _area)
    )
