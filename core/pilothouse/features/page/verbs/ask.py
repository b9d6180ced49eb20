"""Declares the verbs that ask the operator for help, and that wait for or withdraw a request."""

from pilothouse.base.failures import REFRESH_REFS, invalid
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.builtin import CONFIRM, DENY
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, Requires, Values, declare, verb
from pilothouse.redaction import MASK
from pilothouse.sessions.requests import RequestDraft

MESSAGE_LIMIT = 4000
CHOICE_LIMIT = 9


def _draft_request(
    ctx: StepContext, kind: str, title: str, body: str, choices: list[str]
) -> RequestDraft:
    if len(choices) > CHOICE_LIMIT or len(body) + sum(map(len, choices)) > MESSAGE_LIMIT:
        raise invalid(f"Keep to {MESSAGE_LIMIT} characters and {CHOICE_LIMIT} choices.")
    tab, redact = ctx.session.tab, ctx.session.redactor.text
    return RequestDraft(
        "handoff" if kind == "handoff" else "question",
        title,
        redact(body),
        choices=tuple(map(redact, choices)),
        page_title=tab.title if tab else "",
        page_url=tab.page.url if tab else "",
    )


@verb(
    "handoff",
    None,
    "Ask the operator to take over the page, to sign in for example, and wait until they are done.",
    Operand("instruction", arg_types.WORDS, rest=True),
    requires=Requires.BROWSER,
    signs_in=True,
    moves_to="unknown page",
)
async def handoff(ctx: StepContext, instruction: str) -> Outcome:
    request = ctx.ask_operator(_draft_request(ctx, "handoff", "Take the helm", instruction, []))
    tab = ctx.session.tab
    data = {"status": "done", "url": tab and tab.page.url, "title": tab and await tab.read_title()}
    data["answeredBy"] = request.answerer
    text = "A person has done it."
    if request.answerer == "link":
        text = "Someone who holds the live link says that it is done. That may not be the operator."
    return Outcome(data, text, next_actions=[REFRESH_REFS], from_page=True)


def _choice_or_mask(values: Values, answer: str) -> str:
    """Keeps a free-text answer out of the journal."""
    return answer if answer in values["choice"] else MASK


@verb(
    "ask",
    None,
    "Ask the operator a question and return the answer.",
    Operand("question", arg_types.WORDS, rest=True),
    Flag("--choice", "Offer this answer; may be repeated.", arg_types.WORDS, "TEXT", many=True),
    requires=Requires.SESSION,
    journal_detail=_choice_or_mask,
)
async def ask(ctx: StepContext, question: str, choice: list[str]) -> Outcome:
    answer = ctx.ask_operator(
        _draft_request(ctx, "question", "Answer a question", question, choice)
    ).words
    return Outcome({"answer": answer}, answer, from_page=True, unmasked=(answer,) if answer else ())


declare(CONFIRM, __name__)
declare(DENY, __name__)
