"""Finds the profiles of the user's own Chrome. A session gets a copy, so they never change."""

import json
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_config_path

BROWSERS = ("google-chrome", "chromium", "Google/Chrome", "Chromium")
_INDEX = "Local State"
_NOT_COPIED = shutil.ignore_patterns(
    "*Cache*", "Service Worker", "Extensions", "Sessions", "History*"
)


@dataclass(frozen=True)
class ChromeProfile:
    """Holds a profile's folder, and the name that Chrome shows for it."""

    folder: Path
    name: str


def chrome_profiles() -> list[ChromeProfile]:
    """Lists the profiles of the first browser that has any, since folder names repeat in each."""
    for browser in BROWSERS:
        root = user_config_path() / browser
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            listed = json.loads((root / _INDEX).read_bytes())["profile"]["info_cache"]
            found = [ChromeProfile(root / key, str(listed[key]["name"])) for key in sorted(listed)]
            if found := [profile for profile in found if profile.folder.is_dir()]:
                return found
    return []


def find_profile(name: str) -> Path | None:
    """Finds a profile by the name of its folder, or else by the name that Chrome shows."""
    profiles, wanted = chrome_profiles(), name.casefold()
    matches = [each for each in profiles if each.folder.name.casefold() == wanted]
    matches = matches or [each for each in profiles if each.name.casefold() == wanted]
    if len(matches) > 1:
        raise ValueError(f"several profiles are called {name!r}; name one by its directory")
    return matches[0].folder if matches else None


def is_chrome_profile(folder: Path) -> bool:
    return (folder.parent / _INDEX).is_file() and (folder / "Preferences").is_file()


def copy_profile(folder: Path, root: Path) -> None:
    """Copies a profile into a new user data folder, without caches, history and extensions."""
    shutil.copytree(folder, root / "Default", ignore=_NOT_COPIED, ignore_dangling_symlinks=True)
