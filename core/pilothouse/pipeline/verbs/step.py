"""Defines a step: one parsed command, the unit that every input mode compiles to."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.origins import origin_of, scheme_of
from pilothouse.pipeline.verbs.arg_types import ArgContext, ArgType
from pilothouse.pipeline.verbs.table import Flag, Operand, Requires, Sends, Values, Verb
from pilothouse.redaction import MASK

_WAITS = ("timeout", "milliseconds")


@dataclass(frozen=True)
class ParsedArg:
    """Holds one argument, as it was typed and as it was read."""

    parameter: Operand | Flag
    arg_type: ArgType
    text: str
    value: Any


@dataclass(frozen=True)
class StepWords:
    """Says in plain words what a step does. Typed text is masked as in its echo, and no more."""

    general: str  # with nothing of the page or the agent, such as "Click a control"
    to_do: str  # such as 'Click "Place order"'
    done: str  # such as 'Clicked "Place order"'


@dataclass(eq=False)
class Step:
    """Holds a verb with its arguments. `values` are the keywords for the verb's handler."""

    verb: Verb
    values: Values
    arguments: list[ParsedArg]
    argv: list[str]
    positions: dict[str, list[int]] = field(default_factory=dict)  # in argv, by parameter
    typed_is_harmless: bool = False  # its text is known to go into a field that is not private
    already_done: bool = False  # it repeats a key, so it waits for nothing and only gets the reply
    types_an_answer: bool = False  # it types all or part of a person's answer to `ask`
    # Raises if the page that was approved has gone while the step waited for its target.
    check_page: Callable[[], None] | None = None
    private_arguments: set[str] = field(default_factory=set)  # by key; found to be so as it ran
    entry: int = 0  # its row in the journal
    # Those that it has found, unmasked, such as 'button "Delete" in "Invoice 7"'.
    controls: list[str] = field(default_factory=list, repr=False)
    seen_as: dict[str, str] = field(
        default_factory=dict, repr=False
    )  # arguments, as the page has them

    @property
    def requires(self) -> Requires:
        if self.already_done:
            return Requires.NOTHING
        requires = self.verb.requires
        return requires if isinstance(requires, Requires) else requires(self.values)

    @property
    def sends(self) -> Sends | None:
        sends = self.verb.sends
        return sends(self.values) if callable(sends) else sends

    @property
    def acts(self) -> bool:
        """Whether the step sends input to the page, or leaves it for another."""
        on_page = self.requires in (Requires.PAGE, Requires.REOPEN)
        return bool(self.sends) or (on_page and self.verb.effect is Effect.NAVIGATE)

    @property
    def types(self) -> bool:
        return self.sends in (Sends.TEXT, Sends.KEYS)

    @property
    def explicit_wait_ms(self) -> int:
        """The time that the step may spend on waits that it or its verb names."""
        return self.verb.allowance_ms + sum(self.values.get(key) or 0 for key in _WAITS)

    def with_role(self, role: str) -> list[Any]:
        """Returns the values of the arguments that have this `ArgType.role`."""
        return [each.value for each in self.arguments if each.arg_type.role == role]

    def texts_with_privacy(self, privacy: str) -> list[str]:
        """Returns the arguments of this `ArgType.privacy`, as they were typed."""
        return [each.text for each in self.arguments if each.arg_type.privacy == privacy]

    def needs(self, arg_context: ArgContext) -> set[Permission]:
        """Returns the permissions that the verb's effect and the arguments need."""
        needs = {
            permission
            for each in self.arguments
            for permission in each.arg_type.needs(each.value, arg_context)
        }
        origin: str | None = arg_context.origin
        if self.verb.origin:
            origin = self.verb.origin(self.values, arg_context.origin)
        elif self.requires in (Requires.SESSION, Requires.NOTHING):
            origin = ""
        elif destination := self.destination():
            origin = destination
        if self.verb.effect and origin is not None:
            needs.add(Permission(self.verb.effect, origin))
        return needs

    @property
    def only_looks(self) -> bool:
        """Whether the step reads the page and does not act on it."""
        reads = self.verb.effect is Effect.OBSERVE or self.values.get("action") == "text"
        return reads and self.requires is Requires.PAGE

    def destination(self) -> str | None:
        """Returns the origin that the step's URL leads to, if it has one."""
        urls = [url for url in self.with_role("url") if scheme_of(url) != "javascript"]
        return origin_of(urls[-1]) if urls else None

    def requested(self, path: Path) -> str:
        """Returns a path argument as the caller typed it."""
        return next((each.text for each in self.arguments if each.value == path), str(path))

    def echo(self) -> list[str]:
        """Returns the command's words with secrets masked, for replies, prompts and the journal."""
        harmless = self.typed_is_harmless and not self.types_an_answer
        hidden = ("secret",) if harmless else ("secret", "typed")
        masks = {
            each.parameter.key: each.arg_type.mask_part(each.text)
            if each.arg_type.mask_part
            else MASK
            for each in self.arguments
            if each.arg_type.privacy in hidden and each.text
        }
        masks |= dict.fromkeys(self.private_arguments, MASK)
        argv = list(self.argv)
        for key, mask in masks.items():
            for position in self.positions.get(key, []):
                argv[position] = mask
        return argv
