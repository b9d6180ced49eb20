"""Puts steps into plain words, such as `Clicked "Place order"`."""

import re
from collections import defaultdict

from pilothouse.pipeline.verbs.step import Step, StepWords
from pilothouse.sessions.session import Session

_LONGEST_ARGUMENT = 5000  # a title is masked before it is cut, so it reads past what it shows
_ROLE = re.compile(r'^\S+ (?=")')

# By verb: the present, the past, and what follows either. `{control}` and `{other}` are the
# controls that the step has found, and any other name is an argument's. A part in square brackets
# is left out if a name in it is empty.
_WORDS = {
    "open": ("Open", "Opened", "{url:a page}"),
    "back": ("Go", "Went", "back"),
    "forward": ("Go", "Went", "forward"),
    "reload": ("Reload", "Reloaded", "the page"),
    "pushstate": ("Go", "Went", "to {url:another address}"),
    "snapshot": ("Look", "Looked", "at the page"),
    "screenshot": ("Take", "Took", "a screenshot[ of {control}]"),
    "read": ("Read", "Read", "{url:the page}"),
    "search": ("Search", "Searched", 'the web[ for "{query}"]'),
    "get text": ("Read", "Read", "{control:a text}"),
    "get html": ("Read", "Read", "the HTML of {control:an element}"),
    "get value": ("Read", "Read", "the value of {control:a field}"),
    "get attr": ("Read", "Read", "the attribute {name} of {control:an element}"),
    "get title": ("Read", "Read", "the page's title"),
    "get url": ("Read", "Read", "the page's address"),
    "get box": ("Measure", "Measured", "{control:an element}"),
    "get styles": ("Read", "Read", "the styles of {control:an element}"),
    "is visible": ("See", "Saw", "whether {control:an element} is visible"),
    "is enabled": ("See", "Saw", "whether {control:an element} is enabled"),
    "is checked": ("See", "Saw", "whether {control:an element} is ticked"),
    "click": ("Click", "Clicked", "{control:a control}"),
    "dblclick": ("Double-click", "Double-clicked", "{control:a control}"),
    "hover": ("Point", "Pointed", "at {control:a control}"),
    "focus": ("Focus", "Focused", "{control:a control}"),
    "highlight": ("Highlight", "Highlighted", "{control:an element}"),
    "fill": ("Fill", "Filled", '{control:a field}[ with "{text}"]'),
    "type": ("Type", "Typed", '["{text}" ]into {control:a field}'),
    "check": ("Tick", "Ticked", "{control:a box}"),
    "uncheck": ("Untick", "Unticked", "{control:a box}"),
    "select": ("Choose", "Chose", '["{options}" ]in {control:a list}'),
    "press": ("Press", "Pressed", "{key:a key}[ in {control}]"),
    "keydown": ("Hold", "Held", "{key:a key} down[ in {control}]"),
    "keyup": ("Release", "Released", "{key:a key}"),
    "keyboard type": ("Type", "Typed", '["{text}" ]into {control:the page}'),
    "keyboard inserttext": ("Insert", "Inserted", '["{text}" ]into {control:the page}'),
    "mouse move": ("Move", "Moved", "the mouse[ to {control}]"),
    "mouse down": ("Press", "Pressed", "the mouse button[ on {control}]"),
    "mouse up": ("Release", "Released", "the mouse button[ on {control}]"),
    "mouse wheel": ("Scroll", "Scrolled", "with the wheel"),
    "drag": ("Drag", "Dragged", "{control:an item}[ onto {other}]"),
    "scroll": ("Scroll", "Scrolled", "{control:the page}[ {words}]"),
    "scrollintoview": ("Scroll", "Scrolled", "to {control:an element}"),
    "upload": ("Upload", "Uploaded", "{files:files}[ to {control}]"),
    "download": ("Download", "Downloaded", "{path:a file}[ from {control}]"),
    "clipboard copy": ("Copy", "Copied", "the selection"),
    "clipboard paste": ("Paste", "Pasted", "into {control:the page}"),
    "wait": ("Wait", "Waited", 'for the page[ to show "{text}"][ to be at {url}]'),
    "tab new": ("Open", "Opened", "a tab[ at {url}]"),
    "tab close": ("Close", "Closed", "a tab"),
    "frame": ("Enter", "Entered", "a frame"),
    "dialog accept": ("Answer", "Answered", "a dialog with OK"),
    "dialog dismiss": ("Answer", "Answered", "a dialog with Cancel"),
    "handoff": ("Ask", "Asked", "you to take the helm[: {instruction}]"),
    "ask": ("Ask", "Asked", "you[: {question}]"),
    "confirm": ("Wait", "Waited", "for your answer"),
    "deny": ("Withdraw", "Withdrew", "a request"),
    "goal": ("Set", "Set", "its goal[: {text}]"),
    "close": ("Close", "Closed", "the session"),
    "record start": ("Start", "Started", "a recording[ to {path}]"),
    "record stop": ("Stop", "Stopped", "the recording"),
    "set viewport": ("Resize", "Resized", "the page[ to {width}x{height}]"),
    "set offline": ("Set", "Set", "offline mode[ {on_or_off}]"),
    "eval": ("Run", "Ran", "JavaScript in the page"),
    "script": ("Run", "Ran", "a script"),
    "auth login": ("Sign", "Signed", "in with the saved login[ {name}]"),
}
_SLOT = re.compile(r"\{(\w+)(?::([^}]*))?\}")
_OPTIONAL = re.compile(r"\[([^]]*)\]")


def words_for(session: Session, step: Step) -> StepWords | None:
    """Returns a step's words, or None if its command says it as well as any."""
    name, given = step.verb.name, _arguments(step)
    if name.startswith("find "):
        name = "get text" if step.values["action"] == "text" else step.values["action"]
        given |= {"text": given["words"], "options": given["words"]}
        given["target"] = given["name"] or given["subject"] or given["selector"]
    given |= step.seen_as
    if name not in _WORDS:
        return None
    present, past, rest = _WORDS[name]
    if name == "fill" and not given["text"]:
        present, past = "Clear", "Cleared"
    if step.values.get("button") in ("right", "middle") and name == "click":
        present, past = (
            f"{step.values['button'].title()}-{each.lower()}" for each in (present, past)
        )
    # One that it has not found has only the name that the agent gave.
    targets = step.with_role("target") or [given["target"]]
    named = [
        *step.controls,
        *(_described(session, t) for t in targets[len(step.controls) :]),
    ]
    given |= dict(zip(("control", "other"), (_ROLE.sub("", each) for each in named), strict=False))
    untyped = given | {"text": ""} if step.texts_with_privacy("typed") else given
    return StepWords(
        f"{present} {_filled(rest, defaultdict(str))}",
        f"{present} {_filled(rest, untyped)}",  # whether a text may be shown is not known yet
        f"{past} {_filled(rest, given)}",
    )


def _described(session: Session, target: str) -> str:
    described = session.refs.describe(target) or ""
    return described if '"' in described else target


def _arguments(step: Step) -> defaultdict[str, str]:
    """Returns a step's arguments by name, as they were typed, with secrets masked."""
    echo, given = step.echo(), defaultdict[str, str](str)
    for key, positions in step.positions.items():
        words = (echo[at][:_LONGEST_ARGUMENT] for at in positions[:100])
        given[key] = (", " if key in ("options", "files") else " ").join(words)
    return given


def _filled(pattern: str, given: defaultdict[str, str]) -> str:
    def if_filled(part: re.Match[str]) -> str:
        return part[1] if all(given[key] for key, _ in _SLOT.findall(part[1])) else ""

    chosen = _OPTIONAL.sub(if_filled, pattern)
    return _SLOT.sub(lambda slot: given[slot[1]] or slot[2] or "", chosen)
