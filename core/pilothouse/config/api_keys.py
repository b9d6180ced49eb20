"""A service's key, which config.toml gives literally, as `$NAME` or as `!command`."""

import os
import subprocess

import anyio

from pilothouse.base.failures import invalid

COMMAND_SECONDS = 15
# Where each service's key is looked for if config.toml does not say.
USUAL_VARIABLES = {
    "openai": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "exa": "EXA_API_KEY",
    "brave": "BRAVE_API_KEY",
}


def variable_of(given: str) -> str | None:
    """The name in `$NAME` or `${NAME}`."""
    return given[1:].strip("{}") if given.startswith("$") else None


async def read_key(given: str, setting: str) -> str:
    """A failure names the setting. It quotes neither the command nor what that printed."""
    key, variable = given, variable_of(given)
    if variable is not None:
        key = os.environ.get(variable, "")
    elif given.startswith("!"):
        with anyio.move_on_after(COMMAND_SECONDS) as running:
            done = await anyio.run_process(given[1:], stdin=subprocess.DEVNULL, check=False)
        if running.cancelled_caught:
            raise invalid(f"The command in {setting} did not end in {COMMAND_SECONDS} s.")
        if done.returncode:
            raise invalid(f"The command in {setting} failed with status {done.returncode}.")
        key = done.stdout.decode("utf-8-sig", errors="replace")
    if not (key := key.strip()):
        hint = " The hub has the environment that it was started in." * (variable is not None)
        raise invalid(f"{setting} gives no key.{hint}")
    if not (key.isascii() and key.isprintable()):
        raise invalid(f"{setting} must give one line of ASCII.")
    return key
