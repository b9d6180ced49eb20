"""Puts a commit into plain words for the operator, with its private values masked."""

import hashlib
import re
from collections.abc import Callable
from urllib.parse import urlsplit

from pilothouse.base.text import encodable, shorten
from pilothouse.browser.outgoing import SOCKET
from pilothouse.features.commits.actions import Action
from pilothouse.features.commits.control import ControlFacts, ControlField
from pilothouse.features.commits.drafts import is_draft
from pilothouse.features.commits.names import route_of
from pilothouse.features.commits.payload import Field, Payload, is_volatile, last_name
from pilothouse.pipeline.core import Core
from pilothouse.protocol.state import CommitInfo
from pilothouse.protocol.timeline import Change
from pilothouse.redaction import MASK
from pilothouse.redaction.excerpts import excerpt
from pilothouse.sessions.session import Session

_MAX_VALUES = 30
_MAX_SENDS = 5
_LONGEST_VALUE = 400
_CONTEXT_LINES, _KEPT_LINES = 6, 30  # for a prompt, and for the timeline
_HELD_NOTE = "An approval also covers what this action sends next."
_DRAFT_NOTE = "The page saves as the agent works. The answer also holds for the rest of this draft."
_AMOUNT = re.compile(
    r"[$€£¥₹₽₩]\s?\d[\d.,]*|\d[\d.,]{0,20}\s?(?:[$€£¥₹₽₩円元]|(?:USD|EUR|GBP|CHF|JPY|kr|zł)\b)"
)
_QUESTION = re.compile(r"\?(\s|$)|\N{FULLWIDTH QUESTION MARK}")
_CODE_NAME = re.compile(r"cv[cv]|csc|pin|t?otp|cardnumber|card_number")

Row = tuple[str, str, str]  # a value's label, its name in the request, and the value


def fingerprint(control: ControlFacts) -> str:
    """Hashes what an approval before the input is for: the values, the amounts and the address."""
    values = [(f.name, f.value) for f in control.fields if not is_volatile(f.name)]
    amounts = _AMOUNT.findall(" ".join(control.context))
    said = repr((control.method, control.url, control.place, values, amounts))
    return hashlib.sha256(said.encode(errors="replace")).hexdigest()


def masker(core: Core, session: Session, agent: str) -> Callable[[str], str]:
    """Returns a function that masks and shortens a text of the session's pages."""

    def mask(text: str) -> str:
        text = excerpt(session.redactor, text, 2 * _LONGEST_VALUE)
        text = core.requests.journal_masks.mask(agent, text, 2 * _LONGEST_VALUE)
        return encodable(shorten(text, _LONGEST_VALUE))

    return mask


def describe(
    core: Core,
    session: Session,
    action: Action,
    subject: str,
    payloads: list[Payload],
    *,
    held: bool,
) -> CommitInfo:
    """Describes a commit by its control, and by the requests that are held or would follow."""
    control = action.control
    fields = _of_requests(control, payloads) if held else _of_form(control)
    return _describe(core, session, action, payloads, fields, _CONTEXT_LINES).model_copy(
        update={
            "control": subject,
            "note": (_DRAFT_NOTE if is_draft(action, payloads) else _HELD_NOTE) if held else "",
            "held": held,
        }
    )


def repeat_note(core: Core, session: Session, later: Action) -> str:
    """Says what the agent has just done, if the facts are of a request's first sending."""
    mask = masker(core, session, later.agent)
    doing = " ".join(filter(None, (later.name, str(later.control))))
    question = f', and accepted "{mask(later.question)}"' if later.question else ""
    return (
        "This is the same request as before, and the facts above are from then. "
        f"The agent has now done {mask(doing)} on {mask(later.page_url)}{question}."
    )


def describe_change(
    core: Core, session: Session, action: Action, payloads: list[Payload]
) -> Change:
    """Describes a commit for the timeline, as held. A form's edited values come first."""
    control, lines = action.control, _CONTEXT_LINES
    edited: list[Row] = []
    if control.payload and route_of(control.payload) == route_of(payloads[0]):
        changed = {_row(each): each for each in control.fields if each.is_changed}
        rows = _of_form(control)
        edited += [(label, "", "unticked") for label in control.unticked]
        edited += [_with_old(row, changed[row], action) for row in rows if row in changed]
        rows = [*(edited := list(dict.fromkeys(edited))), *(r for r in rows if r not in changed)]
        names = {each.name for each in control.fields}  # a script may add more as it is sent
        rows += [row for row in _of_requests(control, payloads) if row[1] not in names]
        # With no field to edit, the text says what it is about, as a list of what is to go does.
        lines = lines if any(each.kind != "hidden" for each in control.fields) else _KEPT_LINES
    else:
        rows = _of_requests(control, payloads)
    commit = _describe(core, session, action, payloads, rows, lines)
    shown = commit.model_dump(include=set(Change.model_fields))
    return Change(status="held", edited=min(len(edited), len(commit.values)), **shown)


def _with_old(row: Row, field: ControlField, action: Action) -> Row:
    label, name, value = row
    # A form that has come back with an error was drawn with the values that were refused.
    if field.was in ("", value) or field.is_private or action.page_was_posted:
        return row
    return label, name, f"{value or 'nothing'} (was {field.was})"


def _describe(
    core: Core,
    session: Session,
    action: Action,
    payloads: list[Payload],
    fields: list[Row],
    most_lines: int,
) -> CommitInfo:
    control, mask = action.control, masker(core, session, action.agent)
    values = list(dict.fromkeys(fields))
    shown = [
        (mask(label), mask(_masked_by_name(session, name, value)))
        for label, name, value in values[:_MAX_VALUES]
    ]
    sends = list(dict.fromkeys(map(destination, payloads)))
    near = _telling_lines(_context_to_show(control, mask), control.name, most_lines)
    return CommitInfo(
        control="",
        context=[mask(line) for line in (action.question, *near) if line],
        values=shown,
        more_values=len(values) - len(shown),
        sends=[mask(each) for each in sends[:_MAX_SENDS]],
        tab=action.tab.id if action.tab else None,
        box=control.box,
    )


def destination(payload: Payload) -> str:
    """Says where a request goes. Only a GET has its query, since that is all that it says."""
    address = urlsplit(payload.url)._replace(fragment="")
    if payload.method == SOCKET:
        return f"a message to {address._replace(query='').geturl()}"
    return (
        f"{payload.method} {(address if payload.is_get else address._replace(query='')).geturl()}"
    )


def title_of(info: CommitInfo) -> str:
    """Returns a title that holds nothing of the page, since notifications show it."""
    return "Send a change that is being held" if info.held else "Make a change on a site"


def body_of(info: CommitInfo) -> str:
    lines = [info.control, *(f"  {line}" for line in info.context)]
    lines += [f"{label}: {value}" if label else value for label, value in info.values]
    if info.more_values:
        lines.append(f"and {info.more_values} more values")
    lines += [f"Sends {each}" for each in info.sends]
    return "\n".join([*lines, info.note]).strip()


def _context_to_show(control: ControlFacts, mask: Callable[[str], str]) -> tuple[str, ...]:
    """Returns the lines as drawn, unless what a style sheet adds may split a private value."""
    changed = set(control.context) - set(control.drawn_context)
    is_safe = control.drawn_context and all(mask(line) == line for line in changed)
    return control.drawn_context if is_safe else control.context


def _telling_lines(context: tuple[str, ...], name: str, most: int) -> list[str]:
    """Picks the lines to show: all of a few, or the heading, the amounts and any question."""
    lines = [line for line in context if line != name]
    if len(lines) <= most:
        return lines
    amounts = [line for line in lines if _AMOUNT.search(line)]
    asked_at = next((at for at, line in enumerate(lines) if _QUESTION.search(line)), len(lines))
    chosen = list(dict.fromkeys([lines[0], *amounts[-4:], *lines[asked_at:]]))[:most]
    return [line for line in lines if line in chosen]


def _row(field: ControlField) -> Row:
    value = field.value if field.shown is None else field.shown
    return field.label or field.name, field.name, MASK if field.is_private and value else value


def _of_form(control: ControlFacts) -> list[Row]:
    """Lists a form's values: first those that were changed, and last the hidden ones."""
    fields = [f for f in control.fields if (f.value or f.is_changed) and not is_volatile(f.name)]
    fields = [each for each in fields if (each.kind, each.value) != ("hidden", control.name)]
    if len(fields) > _MAX_VALUES // 2:
        fields.sort(key=lambda each: not each.is_changed)
    fields.sort(key=lambda each: each.kind == "hidden")
    return [_row(each) for each in fields]


def _of_requests(control: ControlFacts, payloads: list[Payload]) -> list[Row]:
    """Lists the values of requests. Those that come from a field are first, under its label."""
    labelled, others = [], []
    if control.is_editable:  # of a draft that was saved at each key, the last version will do
        latest = {destination(each): each for each in payloads}
        payloads = [each for each in payloads if each.method == SOCKET or each in latest.values()]
    for payload in payloads:
        for name, value in payload.fields:
            if field := _field_of(control, (name, value)):
                is_current = field.is_private or field.value == value
                labelled.append(
                    _row(field)
                    if is_current
                    else (field.label or name, name, control.options.get(value, value))
                )
            elif value and not is_volatile(name) and not (payload.graphql and name == "query"):
                others.append((name, name, _without_private(control, value)))
        others[:0] = [("Operation", "", " ".join((e.kind, *e.names))) for e in payload.graphql]
    return [*labelled, *others]


def _field_of(control: ControlFacts, sent: Field) -> ControlField | None:
    """Finds the visible field that a value comes from, by its content or else by its name."""
    name, value = sent
    fields = [each for each in control.fields if each.kind != "hidden"]
    same = [each for each in fields if value and each.value == value]
    named = [each for each in fields if each.name and last_name(each.name) == last_name(name)]
    for field in named:  # the control itself was read before the input changed it
        if field in same or field.is_private or field.label == control.name:
            return field
    return (
        same[0]
        if same and (same[0].is_private or (len(same) == 1 and same[0].kind == "text"))
        else None
    )


def _without_private(control: ControlFacts, value: str) -> str:
    for field in control.fields:
        if field.is_private and len(field.value) >= 3:
            value = value.replace(field.value, MASK)
    return value


def _masked_by_name(session: Session, name: str, value: str) -> str:
    if _CODE_NAME.fullmatch(last_name(name)):
        return MASK
    key = last_name(name) or "value"
    return str(next(iter(session.redactor.data({key: value[:5000]}).values())))
