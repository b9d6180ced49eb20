"""Values that follow a secret name in text: JSON members, variables, headers and form parts."""

import re
from collections.abc import Iterator

from pilothouse.redaction.credentials import looks_like_credential
from pilothouse.redaction.keys import ENDINGS, WHOLE_NAMES, is_secret_key, plain_name
from pilothouse.redaction.literals import NUMBER, QUOTE, container_end, json_strings, string_end
from pilothouse.redaction.masks import MASK, Regions, Span

_LINE_BREAK = r"(?:\r?\n|\\{1,15}+r\\{1,15}+n)"
_SPACE = r"(?:\s|\\{1,15}+[nrt]){0,200}+"
# What comes between a name and its value, for each way of pairing the two.
LINK = (
    rf"(?P<quote>{QUOTE})(?:"
    rf"(?P<member>{_SPACE}(?::|=>|\]?[ ]?=(?!=)){_SPACE})"
    rf"|(?P<pair>,{_SPACE}{QUOTE}value{QUOTE}{_SPACE}:{_SPACE}|[ ]value=)"
    rf"|(?P<part>{_LINE_BREAK}{{2}}))"
    r"|(?P<equals>[ \t]{0,40}+=(?![=>])(?:(?<=[ \t]=)[ \t]{0,40}+)?)"
    r"|(?P<colon>:[ \t]{0,40}+)"
)
_ENDING = "|".join("[_ -]?+".join(name) for name in ENDINGS + WHOLE_NAMES)
_KEY = re.compile(rf"(?P<ending>{_ENDING})\]?(?:{LINK})".encode())
_NAME_BACKWARDS = re.compile(r"[\w-]*")

_OPENING = re.compile(QUOTE)
# After `"Password: ` a quote may just as well close the string that holds those words.
_AFTER_STRING = re.compile(rf"\s?(?:[,:]\s*+(?:{QUOTE}|[\[{{\d])|[}}\])>]++(?!\w)|\+\s)|\s|$")
_NUMBER = re.compile(NUMBER)
_WORD = re.compile(
    r"""(?:[^\s"'\\&;,)}<]++|'(?=\w)|<(?!/)|\\\\|\\(?![nrt"'\\])"""
    r"""|[&;,)}]++(?![\s"'\\]|$|[\w.%\[\]-]{1,200}+=))++"""
)
_LINE = r"""(?:[^\r\n"'\\]++|(?<==)\\{0,15}+"[^\r\n"\\;,}\]]*+\\{0,15}+"|'(?=\w)|\\(?=/))++"""
_COOKIES = re.compile(rf"(?=[^\s=;]{{1,200}}+=){_LINE}")
_SCHEME = re.compile(
    rf"(?i:bearer|basic|token|negotiate|ntlm|apikey)[ ]++({_WORD.pattern})"
    rf"|(?i:digest|oauth|aws4-[\w-]{{1,40}}+)[ ]++({_LINE})"
)
_PART = re.compile(rf"(?s:.*?)(?={_LINE_BREAK}--|\Z)")
_ENTRY_START = re.compile(r"""(?:^|[\n{,"']|\\n)[ \t]*+(?:export |- )?\Z""")
_ENTRY_END = re.compile(r"""[ \t]*+(?:$|[\r\n,;}"'\\])""")
_PARAMETER_MARKS = ("?", "&", "#", "&amp;", "\\")
_NO_SECRET = frozenset({"true", "false", "null", "undefined", "None", "True", "False"})


def fold(text: str) -> bytes:
    """Lower case with the same positions. Searching it is much faster than ignoring case."""
    return text.encode("ascii", "replace").lower()


def assigned_secrets(text: str, *queries: Regions) -> Iterator[Span]:
    """Parameters inside `queries` are left to the URL rules, which know where their values end."""
    return _scan(text, 0, queries, may_be_json=True)


def _scan(
    text: str, offset: int, queries: tuple[Regions, ...], *, may_be_json: bool
) -> Iterator[Span]:
    folded = fold(text)
    position = 0
    strings = None
    while key := _KEY.search(folded, position):
        position = key.end()
        if may_be_json:
            strings = strings or json_strings(text)
            # A string is scanned by itself, so a value cut short in it cannot swallow what follows.
            if string := strings.around(position - 1, position + 1):
                start, position = string[0] + 1, string[1] - 1
                yield from _scan(text[start:position], start, queries, may_be_json=False)
                continue
        lead = text[max(0, key.start() - 100) : key.start()]
        stem = _NAME_BACKWARDS.match(lead[::-1])
        cut = len(lead) - (stem.end() if stem else 0)
        if lead[cut - 1 : cut + 1] in ("\\n", "\\r", "\\t"):
            cut += 1
        before, name = lead[:cut], lead[cut:] + text[key.start() : key.end("ending")]
        if not is_secret_key(name):
            continue
        in_query = any(query.cover(offset + key.start(), offset + position) for query in queries)
        if key["quote"]:
            span = _after_quoted_name(text, key, before)
        elif in_query and (key["colon"] or before.endswith(_PARAMETER_MARKS)):
            continue
        elif key["colon"]:
            span = _after_colon(text, position, name, before)
        else:
            span = _after_equals(text, position, before, spaced=key["equals"] != b"=")
        if span:
            position = span.end
            yield Span(offset + span.start, offset + span.end, span.mask)


def _after_quoted_name(text: str, key: re.Match[bytes], before: str) -> Span | None:
    start, quote = key.end(), key["quote"].decode()
    if key["part"]:
        part = _PART.match(text, start) if "name=" in before else None
        return Span(*part.span()) if part else None
    if opening := _OPENING.match(text, start):
        return Span(opening.end(), string_end(text, opening.end(), opening[0]))
    # The mask is quoted in place of a number or a container, so that JSON stays JSON.
    if number := _NUMBER.match(text, start):
        return Span(*number.span(), quote + MASK + quote)
    if text.startswith(("{", "["), start) and not text.startswith((MASK, "{}", "[]"), start):
        return Span(start, container_end(text, start, quote), quote + MASK + quote)
    return None if text.startswith(("{", "["), start) else _after_colon(text, start, "", before)


def _after_equals(text: str, start: int, before: str, *, spaced: bool) -> Span | None:
    if opening := _OPENING.match(text, start):
        return _quoted_value(text, opening)
    # With spaces it is a setting only at the start of a line; elsewhere it is source code.
    if spaced and not _ENTRY_START.search(before):
        return None
    word = _WORD.match(text, start)
    return Span(*word.span()) if word and word[0] not in _NO_SECRET else None


def _after_colon(text: str, start: int, name: str, before: str) -> Span | None:
    if opening := _OPENING.match(text, start):
        return _quoted_value(text, opening)
    plain = plain_name(name)
    if plain.endswith("cookie") and (cookies := _COOKIES.match(text, start)):
        return Span(*cookies.span())
    if plain.endswith("authorization") and (scheme := _SCHEME.match(text, start)):
        return Span(*scheme.span(scheme.lastindex or 0))
    # Only a bounded piece is judged, so that rejected candidates cannot add up to quadratic time.
    word = _WORD.match(text, start, start + 64)
    if not word or word[0] in _NO_SECRET or word[0].startswith(("{", "[")):
        return None
    # "Invalid token: expected a name" is prose; `token: abc` on a line of its own is an entry.
    is_entry = (_ENTRY_START.search(before) or not name.isalpha()) and _ENTRY_END.match(
        text, word.end()
    )
    if is_entry or word.end() - start > 40 or looks_like_credential(word[0]):
        return Span(*(_WORD.match(text, start) or word).span())
    return None


def _quoted_value(text: str, opening: re.Match[str]) -> Span | None:
    if _AFTER_STRING.match(text, opening.end()):
        return None
    return Span(opening.end(), string_end(text, opening.end(), opening[0]))
