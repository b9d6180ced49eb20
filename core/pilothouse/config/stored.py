"""Reads config.toml from disk, and the last good copy that applies while it cannot be used."""

import os
from contextlib import suppress
from functools import cache

from pilothouse.base.home import Home
from pilothouse.config.loader import ConfigProblem, parse, read_text
from pilothouse.config.settings import Settings


def last_good(home: Home) -> tuple[str, Settings] | None:
    """Return the last good copy's text and settings, or None if it is missing or damaged."""
    if os.path.exists(home.last_good_config):
        with suppress(ConfigProblem):
            text = read_text(home.last_good_config)
            return text, parse(text, home.last_good_config)
    return None


def current_text(home: Home, in_force: Settings | None = None) -> str:
    """Read config.toml, or raise `ConfigProblem`.

    An empty or missing file is a problem if it would drop any setting: one of `in_force`, or else
    of the last good copy. So are two config files that differ.
    """
    home.find_config()
    path, text = home.config_file, read_text(home.config_file)
    for other in home.other_config_files:
        if os.path.exists(other) and read_text(other) != text:
            raise ConfigProblem(f"{path} and {other} differ, and only one can hold. Remove one.")
    if text.replace("\0", "").strip():
        return text
    if "\0" in text or _had_settings(home, in_force) or _is_broken_link(path):
        raise ConfigProblem(
            f"{path} is {'empty' if os.path.exists(path) else 'missing'}. Restore it, as from "
            f"{home.last_good_config}, or for the defaults save it with just the line [policy]"
        )
    return ""


def current_settings(home: Home) -> Settings:
    """Read and parse config.toml, or raise `ConfigProblem`."""
    return parse(current_text(home), home.config_file)


@cache
def _defaults() -> Settings:
    return Settings()


def _had_settings(home: Home, in_force: Settings | None) -> bool:
    if in_force:
        return in_force != _defaults()
    if copy := last_good(home):
        return copy[1] != _defaults()
    return os.path.exists(home.last_good_config)


def _is_broken_link(path: str) -> bool:
    return os.path.islink(path) and not os.path.exists(path)
