"""Finds the `browser()` calls that are written in a script's source."""

from collections import defaultdict
from dataclasses import dataclass

from pilothouse.features.scripts.tokens import SourceTokens

# With these a script can reach `browser` under another name, or change what it is given.
_INDIRECT = ("globalThis", "arguments", "prototype", "__proto__", "getPrototypeOf", "toJSON")
_ENDS = ("", ";", "{", "}", ")", "]")  # what a declaration may follow, and an expression may not


@dataclass(frozen=True)
class WrittenCall:
    """Holds a call as it is written. A word that is only known at run time is None."""

    words: tuple[str | None, ...]
    stdin: str | None = None


class WrittenCalls:
    """Lists the calls to `browser`, and those to helpers that only pass their words on to it.

    It knows no scopes. Instead, every use of such a name, anywhere, must be one that it
    understands, or `are_all` is false.
    """

    def __init__(self, tokens: SourceTokens) -> None:
        self._tokens = tokens
        self._uses: dict[str, list[int]] = defaultdict(list)
        for index, token in enumerate(tokens.all):
            is_key = tokens.code(index + 1) == ":" and tokens.code(index - 1) in ("{", ",")
            if token.kind == "name" and not is_key:
                self._uses[token.text].append(index)
        self._found: dict[int, WrittenCall] = {}  # by the index at which each is written
        self._passed_on: dict[str, set[int]] = defaultdict(set)  # the variables given as `args`
        self._helpers: set[str] = set()
        # The lexer makes one token of `a.b` before `() {`, and leaves escapes in names.
        self.are_all = tokens.is_certain and not any(
            name in _INDIRECT or "\\" in name or "." in name for name in self._uses
        )
        for use in self._uses["browser"]:
            self._read_call(use)
        for variable, uses in self._passed_on.items():
            for use in self._uses[variable]:
                if use not in uses and not self._is_joined(use):
                    self._read_helper(use)
        self.found = [self._found[index] for index in sorted(self._found)]

    def _read_call(self, name: int) -> None:
        tokens = self._tokens
        given = tokens.items(name + 1) if tokens.code(name + 1) == "(" else []
        if len(given) != 1 or not tokens.is_bracket(given[0], "{"):
            self.are_all = False
            return
        fields: dict[str, range] = {}
        for item in tokens.items(given[0].start):
            if len(item) == 1 or tokens.code(item.start + 1) == ":":
                fields[tokens.all[item.start].text] = item[2:] or item
            else:
                self.are_all = False  # a spread, a computed key or a getter
        args = fields.get("args", range(0))
        stdin = tokens.string(fields["stdin"]) if "stdin" in fields else None
        self.are_all &= stdin is not None or "stdin" not in fields
        if tokens.is_bracket(args, "["):
            self._add(name, tokens.items(args.start), stdin)
        elif len(args) == 1 and tokens.all[args.start].kind == "name" and stdin is None:
            self._passed_on[tokens.code(args.start)].add(args.start)
        else:
            self.are_all = False

    def _is_joined(self, use: int) -> bool:
        """Whether a variable is only joined, as for an error message."""
        return [self._tokens.code(use + ahead) for ahead in (1, 2, 3)] == [".", "join", "("]

    def _read_helper(self, parameter: int) -> None:
        """Reads the calls to the function whose first parameter this is."""
        tokens = self._tokens
        takes_words = tokens.code(parameter - 1) == "..."
        name = self._function_name(parameter - takes_words, parameter)
        if name is None or tokens.code(name) in self._helpers:
            self.are_all = False
            return
        self._helpers.add(tokens.code(name))
        for use in self._uses[tokens.code(name)]:
            given = tokens.items(use + 1) if tokens.code(use + 1) == "(" else []
            if use == name:
                continue
            if given and takes_words:
                self._add(use, given)
            elif given and tokens.is_bracket(given[0], "["):
                self._add(use, tokens.items(given[0].start))
            else:
                self.are_all = False

    def _function_name(self, start: int, parameter: int) -> int | None:
        """Finds the name in `function NAME(P` or `const NAME = async (P) =>`, and their like."""
        code = self._tokens.code
        if code(parameter + 1) == "=>":
            at = start - 1
        elif code(start - 1) != "(" or code(parameter + 1) not in (",", ")"):
            return None
        elif code(start - 3) == "function":
            return start - 2 if code(start - 4 - (code(start - 4) == "async")) in _ENDS else None
        elif code(start - 2) == "function":
            at = start - 3
        elif code(self._tokens.partner.get(start - 1, -2) + 1) == "=>":
            at = start - 2
        else:
            return None
        at -= code(at) == "async"
        return at - 1 if code(at) == "=" and code(at - 2) in ("const", "let", "var") else None

    def _add(self, at: int, words: list[range], stdin: str | None = None) -> None:
        self._found[at] = WrittenCall(tuple(map(self._tokens.string, words)), stdin)
