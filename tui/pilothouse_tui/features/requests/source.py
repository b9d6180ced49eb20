"""Turns a request's body into highlighted, numbered lines, alone or as a diff."""

import time
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from pygments.lexers.javascript import JavascriptLexer  # type: ignore[import-untyped]
from pygments.token import Token  # type: ignore[import-untyped]

from pilothouse.protocol.request_words import LINE_BREAK
from pilothouse_tui.shell.status_text import MUTED
from pilothouse_tui.widgets.lines import StyledLine, mark_invisible, url_styles

_TOKEN_STYLES = (
    (Token.Comment, f"italic {MUTED}"),
    (Token.Keyword, "$text-accent"),
    (Token.Operator.Word, "$text-accent"),
    (Token.String, "$text-success"),
    (Token.Number, "$text-warning"),
    (Token.Name.Builtin, "$text-primary"),
    (Token.Operator, "$text-secondary"),
)
_ADDED = "underline on $success 22%"
_REMOVED = "strike $text-error on $error 15%"
# Lexing and matching are both quadratic on unlucky input, and the console must not freeze.
_HIGHLIGHT_SECONDS = 0.5
_MAX_LINES_MATCHED = 600

Styled = tuple[str, list[str]]


def source_lines(body: str, language: str) -> list[StyledLine]:
    """Highlight and number the lines of `body`, with invisible characters marked."""
    lines = _styled_lines(body, language)
    numbered = language == "javascript" or len(lines) > 1
    label = "address" if language == "url" else "what"
    return [
        StyledLine(
            *mark_invisible(*line), str(number) if numbered else label, prose=language == "text"
        )
        for number, line in enumerate(lines, 1)
    ]


def diff_lines(denied: str, body: str, language: str) -> list[StyledLine]:
    """Compare `body` with the source that was denied.

    Every line of `body` is included, so that whoever reads the diff has read the source.
    """
    old = _with_newlines(denied).split("\n")
    new = _styled_lines(body, language)
    texts = [text for text, _ in new]
    lines = []
    for changed, old_span, new_span in _blocks(old, texts):
        before = [old[index] for index in old_span] if changed else []
        after = [texts[index] for index in new_span]
        for text, new_text in zip(before, _counterparts(before, after), strict=True):
            styles = _emphasise(text, ["$text-error"] * len(text), new_text, _REMOVED)
            lines.append(StyledLine(*mark_invisible(text, styles), "−", "bold $text-error"))
        for index, old_text in zip(new_span, _counterparts(after, before), strict=True):
            text, styles = new[index]
            if changed:
                styles = _emphasise(text, styles, old_text, _ADDED)
                lines.append(
                    StyledLine(
                        *mark_invisible(text, styles), f"+ {index + 1}", "bold $text-success"
                    )
                )
            else:
                lines.append(StyledLine(*mark_invisible(text, styles), str(index + 1)))
    return lines


def resembles(denied: str, body: str) -> bool:
    """Whether two sources are alike enough to open as a diff."""
    return SequenceMatcher(None, denied.split(), body.split()).quick_ratio() >= 0.5 or (
        SequenceMatcher(None, denied, body).quick_ratio() >= 0.75
    )


def _with_newlines(body: str) -> str:
    return LINE_BREAK.sub("\n", body).removesuffix("\n")


def _styled_lines(body: str, language: str) -> list[Styled]:
    source = _with_newlines(body)
    styles = {"javascript": _javascript_styles, "url": url_styles}.get(language, _no_styles)(source)
    lines, start = [], 0
    for text in source.split("\n"):
        lines.append((text, styles[start : start + len(text)]))
        start += len(text) + 1
    return lines


def _no_styles(source: str) -> list[str]:
    return [""] * len(source)


def _javascript_styles(source: str) -> list[str]:
    styles = _no_styles(source + "\n")
    tokens = JavascriptLexer().get_tokens_unprocessed(source + "\n")
    deadline = time.thread_time() + _HIGHLIGHT_SECONDS
    for start, token, text in tokens:
        if time.thread_time() > deadline:
            break
        style = next((style for kind, style in _TOKEN_STYLES if token in kind), "")
        styles[start : start + len(text)] = [style] * len(text)
    return styles


def _blocks(old: list[str], new: list[str]) -> Iterator[tuple[bool, range, range]]:
    """Yield each run of lines: whether it changed, and its ranges in `old` and `new`."""
    head, tail = _shared_ends(old, new)
    old_end, new_end = len(old) - tail, len(new) - tail
    yield False, range(head), range(head)
    if max(old_end, new_end) - head > _MAX_LINES_MATCHED:
        yield True, range(head, old_end), range(head, new_end)
    else:
        matcher = SequenceMatcher(None, old[head:old_end], new[head:new_end])
        for tag, a, b, c, d in matcher.get_opcodes():
            yield tag != "equal", range(head + a, head + b), range(head + c, head + d)
    yield False, range(old_end, len(old)), range(new_end, len(new))


def _shared_ends(a: Sequence[str], b: Sequence[str]) -> tuple[int, int]:
    head = _shared_start(a, b)
    return head, _shared_start(a[head:][::-1], b[head:][::-1])


def _shared_start(a: Sequence[str], b: Sequence[str]) -> int:
    shorter = min(len(a), len(b))
    return next((index for index in range(shorter) if a[index] != b[index]), shorter)


def _counterparts(lines: list[str], others: list[str]) -> list[str]:
    return others if len(others) == len(lines) else [""] * len(lines)


def _emphasise(text: str, styles: list[str], counterpart: str, emphasis: str) -> list[str]:
    """Mark the part of a changed line that its other version lacks."""
    head, tail = _shared_ends(text, counterpart)
    end = len(text) - tail
    return [*styles[:head], *(f"{style} {emphasis}" for style in styles[head:end]), *styles[end:]]
