"""Declares the verbs that list and inspect a page's React components."""

import json
from dataclasses import dataclass
from typing import Any

from playwright.async_api import ElementHandle

from pilothouse.base.effects import Effect
from pilothouse.base.failures import Category, Failure, NextAction, upstream_error
from pilothouse.browser import page_world
from pilothouse.browser.scripts import script
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Operand, verb

COMPONENT_LIMIT = 20_000


@dataclass
class FiberIds:
    """Numbers a browser's React components."""

    next_id: int = 1  # continues across documents, so that an old id never finds a look-alike


async def read_fibers(
    ctx: StepContext, wanted: int | None, node: ElementHandle | None = None, **arguments: Any
) -> dict[str, Any]:
    """Reads a frame's component tree, and the details of the component with the id `wanted`.

    The frame is that of `node`, or else the selected one. `arguments` are passed on to react.js.
    """
    ids = ctx.browser.state_for(FiberIds)
    query = {"nextId": ids.next_id, "wanted": wanted, "limit": COMPONENT_LIMIT, **arguments}
    read = script("features/diagnosis/js/react.js")
    function = f"(node, query) => ({read})(query, node)" if node else read
    answer: dict[str, Any] = await page_world.evaluate(node or ctx.tab.frame, function, query)
    ids.next_id = answer["nextId"]
    return answer


def unmounted(id: int) -> Failure:
    """Returns the failure for an id that no mounted component has."""
    again = NextAction("refresh-react-tree", "See the components' ids.", ("react", "tree"))
    return Failure(Category.STALE_REF, f"No mounted component has the id {id}.", again)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


@verb("react tree", Effect.OBSERVE, "List the page's React components.", repeatable=True)
async def react_tree(ctx: StepContext) -> Outcome:
    answer = await read_fibers(ctx, None)
    if not answer["rows"]:
        raise upstream_error("React has rendered nothing in this document.")
    lines = ["# depth id parent name"] + [
        f"{row['depth']} {row['id']} {row['parent'] or '-'} {row['name']}"
        + ("" if row["key"] is None else f" key={_json(row['key'])}")
        for row in answer["rows"]
    ]
    if answer["cut"]:
        lines.append(f"# Only the first {COMPONENT_LIMIT} are listed.")
    tree = "\n".join(lines)
    return Outcome({"tree": tree}, tree)


@verb(
    "react inspect",
    Effect.OBSERVE,
    "Show the props, state and hooks of a component from `react tree`.",
    Operand("id", arg_types.COUNT),
    repeatable=True,
)
async def react_inspect(ctx: StepContext, id: int) -> Outcome:
    component = (await read_fibers(ctx, id)).get("component")
    if component is None:
        raise unmounted(id)
    lines = [f"{component['name']} #{id}"]
    facts = ("key", "props", "state", "source")
    lines += [f"{fact}: {_json(component[fact])}" for fact in facts if component[fact]]
    for index, hook in enumerate(component["hooks"]):
        lines.append(f"hook {index} ({hook['kind']}): {_json(hook['value'])}")
    text = "\n".join(lines)
    return Outcome(component | {"text": text}, text)
