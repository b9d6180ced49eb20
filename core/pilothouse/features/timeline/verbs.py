"""Declares the verb by which an agent says what it is working on."""

from pilothouse.base.text import shorten
from pilothouse.pipeline.plan import claim
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Operand, Requires, verb
from pilothouse.redaction.excerpts import excerpt
from pilothouse.storage.journal import CLAIM_LIMIT


@verb(
    "goal",
    None,
    "Tell the operator what this session is for. It holds until the next goal, or `close`.",
    Operand("text", arg_types.WORDS, rest=True),
    requires=Requires.SESSION,
    repeatable=True,
)
async def goal(ctx: StepContext, text: str) -> Outcome:
    session, agent = ctx.session, ctx.authorization.agent
    masked = excerpt(session.redactor, claim(text), 4 * CLAIM_LIMIT)
    session.goal = shorten(ctx.core.journal.mask(agent, masked, CLAIM_LIMIT), CLAIM_LIMIT)
    ctx.core.changes.notify()
    return Outcome({"goal": session.goal}, "The operator sees this goal.")
