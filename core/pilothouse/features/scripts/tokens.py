"""Splits a script's source into tokens, and finds its brackets and the text of its strings."""

import re
from dataclasses import dataclass
from typing import Literal

from pygments.lexers.javascript import JavascriptLexer  # type: ignore[import-untyped]
from pygments.token import Comment, Error, Keyword, Name, String  # type: ignore[import-untyped]

_LINE_END = re.compile("\r\n?|[\u2028\u2029]")
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]+)\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.S)
_LETTERS = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0", strict=True)) | {"\n": ""}
_BEFORE_REGEX = re.compile(r"return|case|typeof|[-+]|[-+*%^<>!=]*=>?|\$?[(\[{,;:?!&|]+")
_OPENERS, _CLOSERS = ("(", "[", "{", "${"), (")", "]", "}")


@dataclass(frozen=True)
class SourceToken:
    """Holds a token. A `part` is a template's text beside a `${}`."""

    kind: Literal["name", "string", "part", "other"]
    text: str  # of a string or a part: its value

    @property
    def code(self) -> str:
        """Its text, unless that is a string's, which must not pass for a name or a bracket."""
        return self.text if self.kind in ("name", "other") else ""


class SourceTokens:
    """Lists a source's tokens, without its comments. Ranges of them are given by index."""

    def __init__(self, source: str) -> None:
        self.all: list[SourceToken] = []
        self.partner: dict[int, int] = {}  # each bracket's other half
        self.is_certain = True  # the engine cannot read the source in another way
        self._open: list[int] = []
        self._read(_LINE_END.sub("\n", source) + "\n")

    def code(self, index: int) -> str:
        return self.all[index].code if 0 <= index < len(self.all) else ""

    def items(self, opener: int) -> list[range]:
        """Returns what stands between the commas inside a bracket."""
        found, start, end = [], opener + 1, self.partner.get(opener, opener)
        index = start
        while index < end:
            if self.code(index) == ",":
                found.append(range(start, index))
                start = index + 1
            index = max(index, self.partner.get(index, index)) + 1
        return [*found, range(start, end)] if start < end else found

    def is_bracket(self, item: range, opener: str) -> bool:
        """Whether the tokens are one pair of these brackets, with whatever is inside it."""
        return self.code(item.start) == opener and self.partner.get(item.start) == item.stop - 1

    def string(self, item: range) -> str | None:
        """Returns the value of tokens that are one string, and otherwise None."""
        is_string = len(item) == 1 and self.all[item.start].kind == "string"
        return self.all[item.start].text if is_string else None

    def _read(self, source: str) -> None:
        template: list[str] | None = None  # the text of the template that is being read
        is_whole = True  # that template has had no `${}`
        for _, kind, text in JavascriptLexer().get_tokens_unprocessed(source):
            if kind in Error:
                self.is_certain = False
                return
            if template is not None and text not in ("`", "${"):
                template.append(text)
            elif template is not None:
                value = _unescape("".join(template))
                self.all.append(
                    SourceToken("string" if is_whole and text == "`" else "part", value)
                )
                template = None
                if text == "${":
                    self._add(text)
            elif text == "`":
                template, is_whole = [], True
            elif kind in String.Interpol:
                self._add(text)
                self.is_certain &= self.code(self.partner.get(len(self.all) - 1, -1)) == "${"
                template, is_whole = [], False
            elif kind in String.Single or kind in String.Double:
                self.all.append(SourceToken("string", _unescape(text[1:-1])))
            elif kind in Name or kind in Keyword:
                self.all.append(SourceToken("name", text))
            elif text.strip() and kind not in Comment:
                if text[0] == "/" and self._may_be_misread(kind in String.Regex):
                    self.is_certain = False
                    return  # a lexer that has lost its place may take quadratic time
                self._add(text)
        self.is_certain &= not self._open

    def _may_be_misread(self, as_regex: bool) -> bool:
        """Whether the lexer may have taken a division for a regular expression, or the reverse."""
        before, last = (self.code(len(self.all) - back) for back in (2, 1))
        if as_regex:
            return before == "." or not _BEFORE_REGEX.fullmatch(last)
        if last == ")":
            last = self.code(self.partner.get(len(self.all) - 1, 0) - 1)
        return last in ("}", "=>", "...", "if", "for", "while", "await")

    def _add(self, text: str) -> None:
        index = len(self.all)
        self.all.append(SourceToken("other", text))
        if text in _OPENERS:
            self._open.append(index)
        elif text in _CLOSERS and self._open:
            opener = self._open.pop()
            self.partner |= {opener: index, index: opener}


def _unescape(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        if digits := match[1] or match[2] or match[3]:
            return chr(min(int(digits, 16), 0x10FFFF))
        return _LETTERS.get(match[4], match[4])

    return _ESCAPE.sub(character, text)
