"""Handles a JavaScript dialog that is open before a step, or that opens during one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from playwright.async_api import Dialog

from pilothouse.base.failures import Failure, NextAction, upstream_error
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import Outcome

ANSWERS = (
    NextAction("accept-dialog", "Answer OK.", ("dialog", "accept")),
    NextAction("dismiss-dialog", "Answer Cancel.", ("dialog", "dismiss")),
)


def describe(dialog: Dialog) -> str:
    return f'{dialog.type} dialog "{dialog.message}"'


def dialog_fields(dialog: Dialog) -> dict[str, str]:
    """Returns a dialog's fields for a reply."""
    return {"type": dialog.type, "message": dialog.message, "defaultPrompt": dialog.default_value}


async def dismiss_or_refuse(ctx: StepContext, *, leaving: bool) -> None:
    """Dismisses an open dialog before a step, or fails the step if the agent must answer it.

    An alert has only one answer, so it is always dismissed. With `leaving`, any dialog is.
    """
    dialog = ctx.tab.dialog
    if dialog is None:
        return
    if dialog.type != "alert" and not leaving:
        raise upstream_error(
            f"Nothing was done: the page is blocked by a {describe(dialog)}.", *ANSWERS
        )
    await ctx.tab.answer_dialog(accept=False)
    ctx.session.notify(f"The {describe(dialog)} was dismissed.")


@contextmanager
def accepting_alerts(ctx: StepContext) -> Iterator[None]:
    """Closes each alert that opens during the block, and makes any other dialog fail the step.

    Use it only in a step that reads its control back afterwards. An alert may be the page refusing
    the input, and only that check would notice.
    """
    tab, ctx.if_dialog = ctx.tab, None
    tab.passes_alerts = True
    try:
        yield
    finally:
        tab.passes_alerts = False


def interrupted(ctx: StepContext) -> Outcome | Failure:
    """Returns the result of a step that a dialog interrupted: `ctx.if_dialog` or a failure."""
    dialog = ctx.session.tab and ctx.session.tab.dialog
    if not dialog:
        return upstream_error("A dialog interrupted the command and has closed again.")
    if (outcome := ctx.if_dialog) is None:
        failure = upstream_error(
            f"The page's {describe(dialog)} opened before the command could finish. "
            "It may have taken effect: answer, and then look.",
            *ANSWERS,
        )
        failure.details["dialog"] = dialog_fields(dialog)
        return failure
    article = "an" if dialog.type == "alert" else "a"
    return replace(
        outcome,
        data={**outcome.data, "dialog": dialog_fields(dialog)},
        text=f"{outcome.text}\nThe page opened {article} {describe(dialog)} "
        "and waits for an answer.",
        next_actions=list(ANSWERS),
    )
