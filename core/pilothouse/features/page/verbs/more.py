"""Declares `more`, which gives the rest of a reply that was shortened."""

from pilothouse.base.failures import invalid
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Operand, Requires, verb


@verb(
    "more",
    None,
    "Give a further part of a shortened reply, from part 2 on. Nothing is run again.",
    Operand("id"),
    Operand("part", arg_types.number(2, whole=True), optional=True),
    requires=Requires.NOTHING,
    repeatable=True,
)
async def more(ctx: StepContext, id: str, part: int | None) -> Outcome:
    gone = invalid(f"You have no result {id}. It may have been deleted; run its command again.")
    result, part = ctx.core.long_results.find(id, ctx.authorization.agent), part or 2
    if result is None:
        raise gone
    if part > result.last_part:
        raise invalid(f"The last part of {id} is {result.last_part}.")
    try:
        text = result.read(part)
    except OSError:
        raise gone from None
    onward = f": `more {id} {part + 1}` goes on" if part < result.last_part else ""
    return Outcome(
        {"text": text, "part": part, "parts": result.last_part},
        text.removesuffix("\n") + f"\n[Part {part} of {result.last_part}{onward}.]",
        from_page=result.from_page,
        in_full=True,
        unmasked=(id,),
    )
