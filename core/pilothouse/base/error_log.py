"""Logs internal errors without their messages, which may quote a secret."""

import logging
import traceback

logger = logging.getLogger(__name__)


def log_internal_error(what: str, error: BaseException) -> None:
    """Log at ERROR that `what` (such as "A call") failed, with the error's type and traceback.

    The error's message is left out, because it may quote what an agent or a page said.
    """
    logger.error("%s failed with %s", what, _format_error(error).rstrip())


def _format_error(error: BaseException) -> str:
    text = f"{type(error).__name__}:\n" + "".join(traceback.format_tb(error.__traceback__))
    if isinstance(error, BaseExceptionGroup):
        # A group's own traceback ends at its task group, and not where the error was raised.
        text += "".join(f"which holds {_format_error(member)}" for member in error.exceptions)
    return text
