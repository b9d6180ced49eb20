"""Holds what the console and the phone page show alike of a request."""

import re
import unicodedata
from typing import Literal, NamedTuple

from rich.filesize import decimal

from pilothouse.protocol.state import CommitInfo, RequestInfo, ScriptMentions

REQUEST_KINDS = {"approval": "Approval", "handoff": "Help wanted", "question": "Question"}
# JavaScript ends a line, and so a comment, at each of these.
LINE_BREAK = re.compile(r"\r\n|[\n\r\u2028\u2029]")

# The page chooses its URL and title, and must not be able to push the body off the screen.
_LONGEST_URL = 120
_LONGEST_TITLE = 60
_MOST_MENTIONS = 12
_BUILDS_MORE = "It puts more together as it runs. Only the source shows what."
_HOST = re.compile(r"[a-z][a-z0-9+.-]*://(?:[^/\\?#]*@)?([^/\\?#]*)", re.IGNORECASE)
_INVISIBLE_CATEGORIES = {"Cc", "Cf", "Cs", "Co", "Cn", "Zs", "Zl", "Zp"}
# Letters, marks and symbols by category, yet drawn as nothing: fillers and variation selectors.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\ufffc"
    "\U0001d159\U000e0100-\U000e01ef]"
)

Tone = Literal["plain", "strong", "muted", "warning", "danger", "host", "tab", "invisible"]
Part = tuple[str, Tone]


class RequestFact(NamedTuple):
    """Holds one line about a request.

    A page's text never reaches the label or starts a line of its own, so it cannot pass for
    another fact. Its invisible characters are still to be marked.
    """

    label: str  # empty if the line goes on from the one before
    parts: list[Part]
    field: str = ""  # the page's name for a value that a commit would send


def marker(character: str) -> Part | None:
    """Return what stands in for a character that could hide or reorder something."""
    if character == "\t":
        return "→ ", "tab"
    hidden = unicodedata.category(character) in _INVISIBLE_CATEGORIES or _BLANK.match(character)
    return (f"‹U+{ord(character):04X}›", "invisible") if hidden and character != " " else None


def url_parts(url: str) -> list[Part]:
    """Set a URL's real host apart, which a look-alike address tries to hide."""
    if not (match := _HOST.match(url)):
        return [(url, "plain")]
    return [(url[: match.start(1)], "plain"), (match[1], "host"), (url[match.end(1) :], "plain")]


def commit_state(commit: CommitInfo) -> str:
    """Say how far the action has got."""
    if commit.held:
        return "The page has acted; its request is held, not sent"
    return "Nothing has been pressed yet"


def is_hashed(request: RequestInfo) -> bool:
    """Whether the request is about source or one file, which a hash identifies.

    Several files are each listed with their own.
    """
    if request.commit or request.kind != "approval" or len(request.files) > 1:
        return False
    runs_code = any(need.startswith("code") for need in request.needs)
    has_source = request.language == "javascript" or (runs_code and request.language == "text")
    return bool(request.sha256) and (has_source or bool(request.files))


def body_of(request: RequestInfo) -> str | None:
    """Return the text that follows the facts, if any: the source, the steps or the question."""
    if not request.commit:
        return request.body
    # A commit's body repeats its facts, and after an empty line has any other steps of the call.
    return (_other_effects(request) and request.body.partition("\n\n")[2]) or None


def facts_of(request: RequestInfo) -> list[RequestFact]:
    """List what the operator must know of a request, apart from its body."""
    facts = [_fact("changed", (change, "danger")) for change in request.changes]
    if request.page_url:
        title = _shorten(" ".join(request.page_title.split()), _LONGEST_TITLE)
        url = url_parts(_shorten(request.page_url, _LONGEST_URL))
        facts.append(_fact("page", *url, (title and f"  {title}", "muted")))
    if request.commit:
        facts += _commit_facts(request.commit)
        facts += [_fact("file", (file.path, "plain")) for file in request.files]
    else:
        facts += [_fact("control", (control, "plain")) for control in request.controls]
        for file in request.files:
            content = f"{decimal(file.size)} · sha256 {file.sha256}" if file.sha256 else "missing"
            facts.append(_fact("file", (f"{file.path} · {content}", "plain")))
    if effects := _other_effects(request) if request.commit else request.effects:
        facts.append(_fact("asks to", ("; ".join(effects), "warning")))
    return facts + (_mention_facts(request.mentions) if request.mentions else [])


def _other_effects(request: RequestInfo) -> list[str]:
    needs = zip(request.needs, request.effects, strict=True)
    return [effect for need, effect in needs if not need.startswith("commit")]


def _commit_facts(commit: CommitInfo) -> list[RequestFact]:
    """List the control, the text around it and what would be sent."""
    facts = [_fact("control", (commit.control, "strong"))]
    if commit.context:
        facts.append(_fact("near it", (" · ".join(commit.context), "plain")))
    for index, (field, value) in enumerate(commit.values):
        shown: Part = (value, "strong") if value else ("(empty)", "muted")
        facts.append(_fact("" if index else "values", shown, field=field))
    if commit.more_values:
        more = f"and {commit.more_values} more" if commit.values else f"{commit.more_values} hidden"
        facts.append(_fact("" if commit.values else "values", (more, "muted")))
    for index, target in enumerate(commit.sends):
        method, space, url = target.rpartition(" ")
        facts.append(_fact("" if index else "sends", (method + space, "muted"), *url_parts(url)))
    return facts + ([_fact("note", (commit.note, "warning"))] if commit.note else [])


def _mention_facts(mentions: ScriptMentions) -> list[RequestFact]:
    """List the sites and the verbs that a script's source names."""
    facts = []
    for label, names in (("sites", mentions.sites), ("verbs", mentions.verbs)):
        shown = ", ".join(_shorten(name, _LONGEST_URL) for name in names[:_MOST_MENTIONS])
        if more := len(names[_MOST_MENTIONS:]):
            shown += f" and {more} more"
        facts.append(_fact(label, (shown, "plain") if names else ("none named", "muted")))
    return facts + ([_fact("", (_BUILDS_MORE, "warning"))] if mentions.builds_more else [])


def _fact(label: str, *parts: Part, field: str = "") -> RequestFact:
    joined = [(LINE_BREAK.sub("↵ ", text), tone) for text, tone in parts]
    return RequestFact(label, joined, LINE_BREAK.sub("↵ ", field))


def _shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"
