"""Installs a browser on this machine, and checks that it runs."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import sync_playwright

from pilothouse.base.failures import Category, Failure
from pilothouse.browser.launch.executable import find_browser

Say = Callable[[str], None]

_FONTS = ("fonts-liberation", "fonts-dejavu-core", "fonts-noto-color-emoji")
_APT = ("apt-get", "-q", "-o", "DPkg::Lock::Timeout=120")
_PLAYWRIGHT = (sys.executable, "-m", "playwright")
_LAUNCH_TIMEOUT_MS = 60_000
_BY_HAND = "install Chrome or Chromium yourself and run `pilothouse install` again"


def install(configured: str | None, say: Say) -> str:
    """Returns the path of a browser that runs, and installs one if need be.

    It blocks, so call it outside any event loop. `say` gets each line of progress.
    """
    if configured:
        return verify_browser(find_browser(configured))
    if present := _find_installed():
        try:
            return verify_browser(present)
        except Failure:
            # It can stay, because the headless shell that is installed next is chosen before it.
            say(f"The browser at {present} does not run.")
    if _is_root() and _is_debian():
        _install_debian_package(say)
    else:
        _download_with_playwright(say)
    if installed := _find_installed():
        return verify_browser(installed)
    raise _failure(f"The installation ended, but left no browser. Please {_BY_HAND}.")


def _find_installed() -> str | None:
    try:
        return find_browser()
    except Failure:
        return None


def _install_debian_package(say: Say) -> None:
    say("Updating Debian's package lists.")
    _run(*_APT, "update")
    shell = "chromium-headless-shell"
    package = shell if shell in _run("apt-cache", "pkgnames", shell).split() else "chromium"
    say(f"Installing Debian's {package} and fonts.")
    _run(*_APT, "install", "-y", "--no-install-recommends", package, *_FONTS)


def _download_with_playwright(say: Say) -> None:
    say("Downloading Chromium's headless shell with Playwright. This can take a few minutes.")
    # Playwright installs the system's libraries only through apt, and would otherwise call sudo.
    libraries = ["--with-deps"] if _is_root() and shutil.which("apt-get") else []
    _run(*_PLAYWRIGHT, "install", *libraries, "--only-shell", "chromium")


def _run(*command: str) -> str:
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"},
        )
    except OSError as error:
        cause = str(error)
    else:
        if done.returncode == 0:
            return done.stdout
        cause = _last_lines(done.stdout.splitlines()) or f"exit status {done.returncode}"
    raise _failure(f"`{shlex.join(command)}` failed:\n{cause}\nFix that, or {_BY_HAND}.")


def verify_browser(path: str) -> str:
    """Checks that a browser runs, and returns its path.

    It opens a page, because `--version` answers even where no page can open.
    """
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=path, timeout=_LAUNCH_TIMEOUT_MS)
            browser.new_page().set_content("<p>Pilothouse</p>")
            browser.close()
    except PlaywrightError as error:
        lines = error.message.splitlines()
        error_lines = [line.partition("[err] ")[2] for line in lines if "[err] " in line]
        libraries = shlex.join((*_PLAYWRIGHT, "install-deps", "chromium"))
        raise _failure(
            f"The browser at {path} does not run.\n{_last_lines(error_lines) or lines[0]}\n"
            f"If libraries are missing, run `{libraries}` as root. "
            "Otherwise set `executable` under [browser] in config.toml to a browser that works."
        ) from None
    return path


def _last_lines(lines: list[str]) -> str:
    """Returns the end of a program's output, without repeats and Node's stack frames."""
    useful = [line for line in lines if line.strip() and not line.startswith("    at ")]
    return "\n".join(list(dict.fromkeys(useful))[-8:])


def _is_root() -> bool:
    return os.geteuid() == 0


def _is_debian() -> bool:
    """Says whether this is Debian itself. On Ubuntu, the package is a stub for a snap."""
    try:
        return platform.freedesktop_os_release()["ID"] == "debian"
    except OSError:
        return False


def _failure(message: str) -> Failure:
    return Failure(Category.MISSING_BINARY, message)
