"""Finds values that follow a secret name: in JSON, variables, headers and form parts."""

import re
from collections.abc import Iterator

from pilothouse.redaction.credentials import looks_like_credential
from pilothouse.redaction.literals import (
    NUMBER,
    QUOTE,
    SPACE,
    array_strings,
    container_end,
    container_parts,
    json_strings,
    string_end,
    unescaped,
)
from pilothouse.redaction.secret_keys import (
    NAME_ENDINGS,
    USER_NAME,
    MaskRule,
    plain_name,
    rule_for_key,
    rule_for_setting,
)
from pilothouse.redaction.spans import MASK, Regions, Span
from pilothouse.redaction.values import JUDGED_CHARACTERS

_LINE_BREAK = r"(?:\r?\n|\\{1,15}+r\\{1,15}+n)"
# What comes between a name and its value, for each way of pairing the two.
SEPARATOR = (
    rf"(?P<quote>{QUOTE})(?:"
    rf"(?P<member>{SPACE}(?::|=>|\]?[ ]?=(?!=)){SPACE})"
    rf"|(?P<pair>,{SPACE}{QUOTE}value{QUOTE}{SPACE}:{SPACE}|[ ]value=)"
    rf"|(?P<part>{_LINE_BREAK}{{2}}))"
    r"|(?P<equals>[ \t]{0,40}+=(?![=>])(?:(?<=[ \t]=)[ \t]{0,40}+)?)"
    r"|(?P<colon>:[ \t]{0,40}+)"
)
_ENDING = "|".join("[_ -]?+".join(name) for name in NAME_ENDINGS)
_KEY = re.compile(rf"(?P<ending>{_ENDING})\]?(?:{SEPARATOR})".encode())
_NAME_BACKWARDS = re.compile(r"[\w-]*")
_QUOTED_NAME_BACKWARDS = re.compile(r"""[\w -]*+(?=["'])|[\w-]*""")
_USER = re.compile(rf"{USER_NAME}\]?(?:{QUOTE})?[ ]?[:=]".encode())
_USER_DISTANCE = 120
# Only this much of a word is judged, so that rejected candidates cannot add up to quadratic time.
_LONGEST_WORD = 64

_OPENING = re.compile(QUOTE)
# After `"Password: ` a quote may just as well close the string that holds those words.
_AFTER_STRING = re.compile(rf"\s?(?:[,:]\s*+(?:{QUOTE}|[\[{{\d])|[}}\])>]++(?!\w)|\+\s)|\s|$")
_NUMBER = re.compile(NUMBER)
_JSON_CONSTANT = re.compile(r"(?:true|false|null)\b")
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
    """Return the text as lower-case bytes, with the same positions.

    Searching these is much faster than ignoring case.
    """
    return text.encode("ascii", "replace").lower()


def assigned_secrets(text: str, *queries: Regions) -> Iterator[Span]:
    """Yield the values that are secret by the name before them.

    Parameters inside `queries` are left to the URL rules, which know where their values end.
    """
    return _scan(text, 0, queries, may_be_json=True)


def _scan(
    text: str, offset: int, queries: tuple[Regions, ...], *, may_be_json: bool
) -> Iterator[Span]:
    folded = fold(text)
    position = 0
    strings = None
    members_end = 0  # of the last container whose members were judged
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
        stem = (_QUOTED_NAME_BACKWARDS if key["quote"] else _NAME_BACKWARDS).match(lead[::-1])
        cut = len(lead) - (stem.end() if stem else 0)
        if lead[cut - 1 : cut + 1] in ("\\n", "\\r", "\\t"):
            cut += 1
        before, name = lead[:cut], lead[cut:] + text[key.start() : key.end("ending")]
        if not (rule := rule_for_setting(name) if key["equals"] else rule_for_key(name)):
            continue
        if rule is MaskRule.UNLESS_WORDS:
            user = _USER.search(
                folded, max(0, key.start() - _USER_DISTANCE), position + _USER_DISTANCE
            )
            rule = rule_for_key(name, beside_user=bool(user))
        in_query = any(query.cover(offset + key.start(), offset + position) for query in queries)
        if key["quote"] and rule < MaskRule.ALWAYS and text.startswith(("{", "["), position):
            if position >= members_end:
                spans, members_end = _member_secrets(text, position, key["quote"].decode(), rule)
                yield from (Span(offset + start, offset + end) for start, end, _ in spans)
            continue
        if key["quote"]:
            span = _after_quoted_name(text, key, before, rule)
        elif in_query and (key["colon"] or before.endswith(_PARAMETER_MARKS)):
            continue
        elif key["colon"]:
            span = _after_colon(text, position, name, before, rule)
        else:
            span = _after_equals(text, position, before, rule, spaced=key["equals"] != b"=")
        if span:
            position = span.end
            yield Span(offset + span.start, offset + span.end, span.mask)


def _member_secrets(text: str, opening: int, quote: str, rule: MaskRule) -> tuple[list[Span], int]:
    """Judge each string in a container whose name does not mask all of it.

    Returns the secret strings, and where the container ends.
    """
    spans, container_rules, end = [], [], opening
    for kind, start, end in container_parts(text, opening, quote):
        if kind in ("[", "{"):
            container_rules.append(rule)
        elif kind in ("]", "}"):
            container_rules.pop()
            rule = container_rules[-1] if container_rules else rule
        elif kind == "key":
            name = text[start:end]
            rule = max(rule_for_key(name), container_rules[-1].for_member(name))
        elif kind == "string" and (span := _judge(text, start, end, rule)):
            spans.append(span)
    return spans, end


def _judge(text: str, start: int, end: int, rule: MaskRule) -> Span | None:
    """Return the span of a value if the rule masks it."""
    value = unescaped(text[start : min(end, start + JUDGED_CHARACTERS)])
    return Span(start, end) if rule.applies_to(value) else None


def _after_quoted_name(text: str, key: re.Match[bytes], before: str, rule: MaskRule) -> Span | None:
    start, quote = key.end(), key["quote"].decode()
    if key["part"]:
        return _judge_match(_PART, text, start, rule) if "name=" in before else None
    if opening := _OPENING.match(text, start):
        return _judge(text, opening.end(), string_end(text, opening.end(), opening[0]), rule)
    # The mask is quoted in place of a number or a container, so that JSON stays JSON.
    if number := _NUMBER.match(text, start):
        return Span(*number.span(), quote + MASK + quote) if rule is MaskRule.ALWAYS else None
    if _JSON_CONSTANT.match(text, start):
        return None
    if not text.startswith(("{", "["), start):
        return _after_colon(text, start, "", before, rule)
    strings = array_strings(text, start)
    is_harmless = strings and not any(_judge(text, *each, rule) for each in strings)
    if is_harmless or text.startswith((MASK, "{}", "[]"), start):
        return None
    return Span(start, container_end(text, start, quote), quote + MASK + quote)


def _after_equals(
    text: str, start: int, before: str, rule: MaskRule, *, spaced: bool
) -> Span | None:
    if opening := _OPENING.match(text, start):
        return _quoted_value(text, opening, rule)
    # With spaces it is a setting only at the start of a line; elsewhere it is source code.
    if spaced and not _ENTRY_START.search(before):
        return None
    return _judge_match(_WORD, text, start, rule)


def _after_colon(text: str, start: int, name: str, before: str, rule: MaskRule) -> Span | None:
    if opening := _OPENING.match(text, start):
        return _quoted_value(text, opening, rule)
    plain = plain_name(name)
    if plain.endswith("cookie") and (cookies := _COOKIES.match(text, start)):
        return Span(*cookies.span())
    if plain.endswith("authorization") and (scheme := _SCHEME.match(text, start)):
        return Span(*scheme.span(scheme.lastindex or 0))
    word = _WORD.match(text, start, start + _LONGEST_WORD)
    if not word or word[0].startswith(("{", "[")):
        return None
    # "Invalid token: expected a name" is prose; `secret: abc` on a line of its own is an entry.
    is_entry = (_ENTRY_START.search(before) or not name.isalpha()) and _ENTRY_END.match(
        text, word.end()
    )
    if is_entry or word.end() - start > 40 or looks_like_credential(word[0]):
        return _judge_match(_WORD, text, start, rule)
    return None


def _judge_match(value: re.Pattern[str], text: str, start: int, rule: MaskRule) -> Span | None:
    """Judge a value without quotes by its start, and find its end only if it is a secret."""
    head = value.match(text, start, start + _LONGEST_WORD)
    if head and head[0] not in _NO_SECRET and _judge(text, *head.span(), rule):
        return Span(*(value.match(text, start) or head).span())
    return None


def _quoted_value(text: str, opening: re.Match[str], rule: MaskRule) -> Span | None:
    if _AFTER_STRING.match(text, opening.end()):
        return None
    return _judge(text, opening.end(), string_end(text, opening.end(), opening[0]), rule)
