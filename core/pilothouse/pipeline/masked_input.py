"""Refuses a mask as input: the site would get it in place of the value that it hides."""

import re

from pilothouse.base.failures import REFRESH_REFS, invalid
from pilothouse.pipeline.verbs.global_flags import GlobalOptions
from pilothouse.pipeline.verbs.step import ParsedArg, Step
from pilothouse.redaction import MASK

# Each character as it is or percent-encoded, also several times over, as in a nested URL.
_ENCODED_MASK = re.compile(
    "".join(f"(?:{re.escape(each)}|%(?:25)*+(?i:{ord(each):02x}))" for each in MASK)
)


def refuse_masks(steps: list[Step], options: GlobalOptions) -> None:
    """Raises if a URL, or a typed or secret argument, contains the mask."""
    for each in options.arguments:
        _check(each, is_url=False)
    for step in steps:
        for each in step.arguments:
            named = each.parameter.key == "url" and not step.verb.url_is_pattern
            _check(each, is_url=named or each.arg_type.role in ("url", "fetched"))


def _check(arg: ParsedArg, *, is_url: bool) -> None:
    is_text = arg.arg_type.privacy != "open" and arg.arg_type.role != "code"
    if not (is_url or is_text) or not _ENCODED_MASK.search(arg.text):
        return
    way = (
        "Follow the link by its ref instead: `snapshot -i`, then `click @eN` or "
        "`click @eN --new-tab`. For the page that is open, use `reload`."
        if is_url
        else "Leave a field that has the value as it is, and act on the others by ref. If the "
        "value must be typed, ask the operator to do it with `handoff`."
    )
    raise invalid(
        f"Nothing was done: the {'URL' if is_url else 'text'} holds a mask, {MASK}, and not the "
        f"value that it hides. {way}",
        REFRESH_REFS,
    )
