"""Parses config.toml and other TOML files, and names the line of any mistake."""

import re
import tomllib
import unicodedata
from collections import Counter
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from pilothouse.config.settings import Settings

_HEADER = re.compile(r"\s*(\[\[?)\s*([\w.\s'\"-]+?)\s*\]")
_KEY = re.compile(r"""\s*["']?([\w.-]+)["']?\s*=""")

Shape = TypeVar("Shape", bound=BaseModel)


class ConfigProblem(Exception):
    """Raised when a file cannot be used. The message is for the person who wrote it."""


def read_text(path: str) -> str:
    """Read a UTF-8 file, or raise `ConfigProblem`. A missing file reads as empty."""
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise ConfigProblem(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise ConfigProblem(f"{path} cannot be read: {error.strerror}") from None


def parse(text: str, path: str) -> Settings:
    """Parse the text of config.toml. `path` is only for messages."""
    return parse_toml(Settings, text, path)


def parse_toml(shape: type[Shape], text: str, path: str) -> Shape:
    """Parse TOML into a pydantic model, or raise `ConfigProblem` for its first mistake."""
    try:
        return shape.model_validate(tomllib.loads(text))
    except RecursionError:
        raise ConfigProblem(f"{path}: it nests too deeply") from None
    except tomllib.TOMLDecodeError as error:
        raise ConfigProblem(f"{path}: {_explain_syntax_error(str(error), text)}") from None
    except ValidationError as error:
        # A misspelt key also makes the right one missing; report the misspelling.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        key_path = [str(part) for part in first["loc"]]
        if first["type"] == "extra_forbidden":
            problem = "unknown key"
        elif first["type"] in ("missing", "value_error"):
            problem = first["msg"].removeprefix("Value error, ")
        elif isinstance(first["input"], list | dict) or "://" in str(first["input"]):
            problem = first["msg"]  # a value in the wrong place may be a secret
        else:
            problem = f"{first['msg']}, not {first['input']!r}"
        raise ConfigProblem(f"{locate(key_path, text, path)}: {problem}") from None


def _explain_syntax_error(message: str, text: str) -> str:
    """Add to a syntax error's message what helps to find the mistake.

    Editors put in curly quotes and no-break spaces, which look right and are not.
    """
    if at := re.search(r"at line (\d+), column (\d+)\)$", message):
        found = text.split("\n")[int(at[1]) - 1][int(at[2]) - 1 :][:1]
        if not found.isascii():
            name = unicodedata.name(found, "character").lower()
            return f"{message}: retype the {name} (U+{ord(found):04X}) there"
    return message.replace("end of document", f"line {len(text.splitlines())}")


def locate(key_path: list[str], text: str, path: str) -> str:
    """Return the file, line and key of a setting, for the start of a message."""
    names = ("(a URL)" if "://" in part else part for part in key_path)  # which may hold a token
    key = ".".join(name for name in names if not name.isdigit())
    line = _line_of(".".join(key_path).lower().split("."), text.lower())
    return f"{path}, line {line}: {key}" if key else path


def _line_of(key_path: list[str], text: str) -> int:
    """Find the line that gives the most of `key_path`, since tomllib keeps no positions."""
    table: list[str] = []
    seen: Counter[str] = Counter()
    best = (0, 1)
    for number, line in enumerate(text.split("\n"), 1):
        if header := _HEADER.match(line):
            here = table = [part.strip(" \t'\"") for part in header[2].split(".")]
            if header[1] == "[[":
                table.append(str(seen[header[2]]))
                seen[header[2]] += 1
        elif key := _KEY.match(line):
            here = table + key[1].split(".")
        else:
            continue
        shared = min(len(here), len(key_path))
        if here[:shared] == key_path[:shared] and shared > best[0]:
            best = (shared, number)
    return best[1]
