"""Finds the Electron applications on this machine, without running any."""

import configparser
import os
import plistlib
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from xml.parsers.expat import ExpatError

import platformdirs

from pilothouse.base.failures import Category, Failure, NextAction, invalid, policy_blocked

_BUNDLE_FOLDERS = ("/Applications", "~/Applications")
_FRAMEWORK = "Contents/Frameworks/Electron Framework.framework"
_PAYLOADS = ("app.asar", "app/package.json", "default_app.asar")
_NOT_THE_APP = ("chrome-sandbox", "chrome_crashpad_handler")
_LIST = NextAction("list-electron-apps", "See what is installed.", ("electron", "list"))


@dataclass(frozen=True, order=True)
class App:
    """Describes an application that can be launched."""

    name: str
    executable: str
    path: str  # of its bundle, desktop entry or executable
    id: str = ""  # the bundle's identifier, or the desktop entry's

    def matches(self, part: str) -> bool:
        """Whether `part` occurs in the app's name, id or paths, in any letter case."""
        names = (self.name, self.id, self.path, self.executable, os.path.realpath(self.executable))
        return any(part.casefold() in each.casefold() for each in names)

    def check(self, allow: Sequence[str], deny: Sequence[str]) -> None:
        """Raise if the app matches `deny`, or if there is an `allow` list and it matches none."""
        if denied := next(filter(self.matches, deny), None):
            raise policy_blocked(f"{self.name} was not launched: it matches {denied!r} in `deny`.")
        if allow and not any(map(self.matches, allow)):
            raise policy_blocked(f"{self.name} was not launched: it matches nothing in `allow`.")


def installed() -> list[App]:
    """List the apps that have a desktop entry or a bundle in the usual folders."""
    by_executable: dict[str, App] = {}
    for app in filter(None, _candidates()):
        by_executable.setdefault(app.executable, app)
    return sorted(by_executable.values())


def app_named(name: str | None, id: str | None) -> App:
    """Find the one installed app with this name, or else with this id, or raise."""
    wanted = (name or id or "").casefold()
    found = [app for app in installed() if (app.name if name else app.id).casefold() == wanted]
    if len(found) > 1:
        raise invalid(f"Several apps are {name or id!r}: {', '.join(app.path for app in found)}.")
    if not found:
        message = f"No Electron app {name or id!r} was found. Give its path, if it has one."
        raise Failure(Category.MISSING_BINARY, message, _LIST)
    return found[0]


def app_at(path: Path) -> App:
    """Find the Electron app at a bundle, a desktop entry, an app's folder or its executable."""
    app = _bundle(path) or _desktop_entry(path)
    if app is None and _has_payload(path):
        programs = (each for each in path.iterdir() if _is_program(each) and ".so" not in each.name)
        if len(own := [each for each in programs if each.name not in _NOT_THE_APP]) == 1:
            app = executable_at(own[0])
    if app is None and _has_payload(path.resolve().parent) and _is_program(path):
        app = executable_at(path)
    if app is None:
        message = (
            f"{path} is not an Electron app. To run it all the same, give its executable path."
        )
        raise Failure(Category.MISSING_BINARY, message, _LIST)
    return app


def executable_at(path: Path) -> App:
    """Treat any executable as an app, without checking that it is built on Electron."""
    if not _is_program(path):
        raise Failure(Category.MISSING_BINARY, f"{path} is not an executable file.", _LIST)
    return App(path.name, str(path), str(path))


def _candidates() -> Iterator[App | None]:
    shared = platformdirs.site_data_dir(multipath=True).split(os.pathsep)
    for folder in (platformdirs.user_data_dir(), *shared):
        yield from map(_desktop_entry, sorted(Path(folder, "applications").glob("*.desktop")))
    for folder in _BUNDLE_FOLDERS:
        yield from map(_bundle, sorted(Path(folder).expanduser().glob("*.app")))


def _desktop_entry(path: Path) -> App | None:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(OSError, ValueError, LookupError, configparser.Error):
        if path.suffix == ".desktop" and path.is_file():
            parser.read(path, "utf-8")
            entry = parser["Desktop Entry"]
            words = [
                w for w in shlex.split(entry["Exec"]) if "=" not in w and Path(w).name != "env"
            ]
            if (program := shutil.which(words[0])) and entry.get("Hidden") != "true":
                real = Path(program).resolve()
                if _has_payload(real.parent):
                    return App(entry.get("Name", path.stem), str(real), str(path), path.stem)
    return None


def _bundle(path: Path) -> App | None:
    with suppress(OSError, ValueError, LookupError, TypeError, ExpatError):
        if (path / _FRAMEWORK).is_dir():
            info = plistlib.loads((path / "Contents/Info.plist").read_bytes())
            if _is_program(program := path / "Contents/MacOS" / info["CFBundleExecutable"]):
                return App(path.stem, str(program), str(path), str(info["CFBundleIdentifier"]))
    return None


def _has_payload(folder: Path) -> bool:
    return any(os.path.exists(folder / "resources" / each) for each in _PAYLOADS)


def _is_program(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)
