"""Reads contracts: TOML files in which a person says what a site's intents look like."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PlainValidator, model_validator
from pydantic_core import SchemaError, SchemaValidator, core_schema

from pilothouse.config.loader import ConfigProblem, parse_toml, read_text
from pilothouse.config.settings import Keyword, Name, Section, Site, lower_keys

FILE_BYTES = 256 * 1024
_INTENT = re.compile(r"\w[\w.-]{0,63}")


def intent_name(text: str) -> str:
    """Validates an intent's name, and returns it in lower case."""
    if not _INTENT.fullmatch(text):
        raise ValueError(f"an intent has up to 64 letters, digits, '.', '-' and '_', not {text!r}")
    return text.lower()


@dataclass(frozen=True)
class Pattern:
    """Matches names against a regular expression from a contract, in any letter case.

    It uses pydantic's engine, which takes linear time, because the names come from pages.
    """

    source: str
    _validator: SchemaValidator = field(repr=False, compare=False)

    @classmethod
    def parse(cls, source: Any, *, whole: bool) -> "Pattern":
        """Compiles a pattern that must match a `whole` name, or else any part of one."""
        if not isinstance(source, str) or not source.strip():
            raise ValueError(f"expected a pattern, not {source!r}")
        try:
            for regex in (source, f"(?i)^(?:{source})$" if whole else f"(?i){source}"):
                validator = SchemaValidator(core_schema.str_schema(pattern=regex))
        except SchemaError as error:
            cause = str(error).rpartition("error: ")[2]
            raise ValueError(f"{source!r} is not a regular expression: {cause}") from None
        return cls(source, validator)

    def matches(self, name: str) -> bool:
        return self._validator.isinstance_python(" ".join(name.split()).encode(errors="replace"))


_Listed = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_Whole = Annotated[Pattern, PlainValidator(lambda source: Pattern.parse(source, whole=True))]
_Part = Annotated[Pattern, PlainValidator(lambda source: Pattern.parse(source, whole=False))]


class ContractRule(Section):
    """Says which roles and names one intent's target may have."""

    roles: Annotated[list[Annotated[str, Keyword, Field(pattern="^[a-z]+$")]], _Listed] = []
    names: Annotated[list[_Whole], _Listed] = []
    exclude_names: Annotated[list[_Part], _Listed] = []
    css_fallbacks: Annotated[list[Name], _Listed] = []
    required: bool = False
    _version: str = ""  # the contract's

    def admits(self, name: str) -> bool:
        return any(pattern.matches(name) for pattern in self.names)

    def excludes(self, name: str) -> bool:
        return any(pattern.matches(name) for pattern in self.exclude_names)

    @property
    def digest(self) -> str:
        """A hash of the parts that say which control is meant."""
        meaning = repr((self._version, self.roles, self.names, self.exclude_names))
        return hashlib.sha256(meaning.encode()).hexdigest()[:16]


class Contract(Section):
    """Holds the rules of one contract file, and the hosts that they apply to."""

    format: Literal[1] = 1
    version: int | str = 1
    hosts: Annotated[list[Site], _Listed, Field(min_length=1)]
    intents: Annotated[dict[str, ContractRule], Field(min_length=1)]

    @model_validator(mode="before")
    @classmethod
    def _flatten(cls, document: dict[str, Any]) -> dict[str, Any]:
        """Makes `[intents.composer.send]` mean the same as `[intents."composer.send"]`."""
        document = lower_keys(document)
        if not isinstance(document.get("intents"), dict):
            return document
        intents: dict[str, Any] = {}
        for name, rule in _rules(document["intents"], ""):
            if intents.setdefault(intent_name(name), rule) is not rule:
                raise ValueError(f"the intent {name} is there twice")
        return document | {"intents": intents}

    def rule(self, intent: str) -> ContractRule:
        """Returns an intent's rule, with the contract's version in its digest."""
        rule = self.intents[intent].model_copy()
        rule._version = str(self.version)
        return rule

    def covers(self, origin: str) -> bool:
        return any(host.matches(origin) for host in self.hosts)


def _rules(table: dict[str, Any], name: str) -> Iterator[tuple[str, Any]]:
    """Yields each rule in nested TOML tables, with its dotted name."""
    own = {key: value for key, value in table.items() if not isinstance(value, dict)}
    if name and (own or not table):
        yield name, own
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _rules(value, f"{name}.{key}" if name else key)
        elif not name:
            yield key, value


def read_contract(path: Path) -> Contract:
    return parse_toml(Contract, _text_of(path), str(path))


def _text_of(path: Path) -> str:
    try:
        if not path.is_file() or path.stat().st_size > FILE_BYTES:
            raise ConfigProblem(f"{path} is not a file of {FILE_BYTES // 1024} KiB at most")
    except OSError as error:
        raise ConfigProblem(f"{path} cannot be read: {error.strerror}") from None
    return read_text(str(path))


class Contracts:
    """Loads the contracts in one folder.

    Each file is read at every use. While a file is broken, its last valid version applies.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.problems: list[str] = []
        self._last_valid: dict[Path, tuple[str, Contract]] = {}

    def refresh(self) -> list[Contract]:
        """Reads the files again, updates `problems`, and returns the contracts in force."""
        paths = sorted(self.folder.glob("[!.]*.[tT][oO][mM][lL]"))
        self._last_valid = {
            path: self._last_valid[path] for path in paths if path in self._last_valid
        }
        self.problems = []
        for path in paths:
            try:
                text = _text_of(path)
                if path not in self._last_valid or text != self._last_valid[path][0]:
                    self._last_valid[path] = text, parse_toml(Contract, text, str(path))
            except ConfigProblem as problem:
                self.problems.append(str(problem))
        return [self._last_valid[path][1] for path in paths if path in self._last_valid]

    def rule(self, origin: str, intent: str) -> ContractRule | None:
        """Returns the intent's rule from the first contract that has it and covers the origin."""
        found = (each for each in self.refresh() if intent in each.intents and each.covers(origin))
        return next((contract.rule(intent) for contract in found), None)
