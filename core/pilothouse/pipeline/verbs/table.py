"""The command table. Parsing, help, the reference and the gate all derive from it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from pilothouse.base.effects import Effect
from pilothouse.pipeline.verbs.arg_types import TEXT, ArgType

if TYPE_CHECKING:
    from pilothouse.pipeline.verbs.outcome import Outcome

Values = dict[str, Any]
Handler = Callable[..., Awaitable["Outcome"]]
AnyHandler = TypeVar("AnyHandler", bound=Handler)
# The session that a verb runs in: the caller's, one that ends with the call, a managed one, or
# that of a launched app.
Berth = Literal["caller's", "throwaway", "new", "by key", "by id", "by launch"]


class Requires(Enum):
    """What must be there before a verb's handler runs."""

    PAGE = "an active tab with no dialog in the way"
    BROWSER = "the session's browser, started if need be"
    REOPEN = "the same, even if the session's last browser was lost"
    SESSION = "the session's turn, but no browser"
    NOTHING = "nothing: it neither queues nor waits for the helm"


class PageNeed(Enum):
    """What a verb asks of a session whose browser shows only the blank page that it began with."""

    OPEN = "a page: it fails without one"
    NOT_LOST = "nothing, unless the session has had a page and lost it"
    NONE = "nothing: it prepares for a page"


@dataclass(frozen=True)
class Operand:
    name: str
    kind: ArgType = TEXT
    optional: bool = False
    many: bool = False  # takes the remaining words as a list
    rest: bool = False  # takes the remaining words as one text
    unless: str | None = None  # the key of a flag with which it may be left out, or be ""

    @property
    def key(self) -> str:
        return self.name

    def __str__(self) -> str:
        word = self.name.upper() + "..." * self.many
        return f"[{word}]" if self.optional else word


@dataclass(frozen=True)
class Flag:
    name: str
    help: str
    kind: ArgType | None = None  # None: a switch, which takes no value
    value: str = "VALUE"
    short: str | None = None
    many: bool = False
    stdin: str | None = None  # the parameter that this switch reads from standard input

    @property
    def key(self) -> str:
        return self.name.lstrip("-").replace("-", "_")

    def __str__(self) -> str:
        return self.name + (f" {self.value}" if self.kind else "")


@dataclass(frozen=True)
class Verb:
    name: str
    effect: Effect | None  # None: it has no effect beyond what its values need
    summary: str
    parameters: tuple[Operand | Flag, ...]
    handler: Handler | None  # None: the pipeline itself carries it out
    aliases: tuple[str, ...] = ()
    requires: Requires | Callable[[Values], Requires] = Requires.PAGE
    # By default OPEN for `Requires.PAGE`, and otherwise NONE.
    page: PageNeed | Callable[[Values], PageNeed] | None = None
    # Settles an irregular grammar: it moves words between parameters before they are read.
    normalize: Callable[[Values], None] | None = None
    # The origin that the effect falls on, if not the page's. None from it: the effect is absent.
    origin: Callable[[Values, str], str | None] | None = None
    repeatable: bool = False  # safe to run again after a timeout
    title: str | None = None  # for an approval prompt
    in_scripts: bool = True
    in_batches: bool = True
    takes_launch_flags: bool = True
    # While a task has the session: it waits its turn, runs regardless, or cancels the task.
    under_task: Literal["waits", "runs", "cancels"] = "waits"
    berth: Berth = "caller's"
    own_browser: bool = False  # a session that it starts shares its Chromium with no other
    allowance_ms: int = 0  # for the waits that are part of its work

    @property
    def operands(self) -> list[Operand]:
        return [each for each in self.parameters if isinstance(each, Operand)]

    @property
    def flags(self) -> list[Flag]:
        return [each for each in self.parameters if isinstance(each, Flag)]

    @property
    def usage(self) -> str:
        words = [self.name, *map(str, self.operands), *(f"[{flag}]" for flag in self.flags)]
        return " ".join(words)


def unless_clearing(values: Values) -> PageNeed:
    """For a verb that lists a log, or with `--clear` empties it."""
    return PageNeed.NONE if values["clear"] else PageNeed.NOT_LOST


VERBS: dict[str, Verb] = {}  # by name and by alias


def declare(entry: Verb) -> None:
    for name in (entry.name, *entry.aliases):
        assert name not in VERBS, f"{name} is declared twice"
        VERBS[name] = entry


def verb(
    name: str, effect: Effect | None, summary: str, *parameters: Operand | Flag, **traits: Any
) -> Callable[[AnyHandler], AnyHandler]:
    """The handler gets a `Stage`, and each parameter by keyword. `traits` are `Verb`'s fields."""

    def register(handler: AnyHandler) -> AnyHandler:
        declare(Verb(name, effect, summary, parameters, handler, **traits))
        return handler

    return register
