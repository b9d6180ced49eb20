"""Read config.toml or a contract, and say which line is wrong when it is."""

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
    pass


def read_text(path: str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise ConfigProblem(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise ConfigProblem(f"{path} cannot be read: {error.strerror}") from None


def parse(text: str, path: str) -> Settings:
    return parse_toml(Settings, text, path)


def parse_toml(shape: type[Shape], text: str, path: str) -> Shape:
    try:
        return shape.model_validate(tomllib.loads(text))
    except RecursionError:
        raise ConfigProblem(f"{path}: it nests too deeply") from None
    except tomllib.TOMLDecodeError as error:
        raise ConfigProblem(f"{path}: {_slip(str(error), text)}") from None
    except ValidationError as error:
        # A misspelt key also makes the right one missing; the misspelling is the news.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        place = [str(part) for part in first["loc"]]
        if first["type"] == "extra_forbidden":
            problem = "unknown key"
        elif first["type"] in ("missing", "value_error"):
            problem = first["msg"].removeprefix("Value error, ")
        else:
            problem = f"{first['msg']}, not {first['input']!r}"
        raise ConfigProblem(f"{locate(place, text, path)}: {problem}") from None


def _slip(message: str, text: str) -> str:
    """Editors put in curly quotes and no-break spaces, which look right and are not."""
    if at := re.search(r"at line (\d+), column (\d+)\)$", message):
        found = text.split("\n")[int(at[1]) - 1][int(at[2]) - 1 :][:1]
        if not found.isascii():
            name = unicodedata.name(found, "character").lower()
            return f"{message}: retype the {name} (U+{ord(found):04X}) there"
    return message.replace("end of document", f"line {len(text.splitlines())}")


def locate(place: list[str], text: str, path: str) -> str:
    """The file, line and key, for the start of a message."""
    key = ".".join(part for part in place if not part.isdigit())
    line = _line_of(".".join(place).lower().split("."), text.lower())
    return f"{path}, line {line}: {key}" if key else path


def _line_of(place: list[str], text: str) -> int:
    """The line that spells out most of `place`; tomllib keeps no positions."""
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
        shared = min(len(here), len(place))
        if here[:shared] == place[:shared] and shared > best[0]:
            best = (shared, number)
    return best[1]
