"""Reads a service's API key, which config.toml gives literally, as `$NAME` or as `!command`."""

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


def variable_of(source: str) -> str | None:
    """Return the name in `$NAME` or `${NAME}`, or None for any other text."""
    return source[1:].strip("{}") if source.startswith("$") else None


async def read_key(source: str, setting: str) -> str:
    """Return the key that `source` gives, running its command if it is one.

    A failure names `setting`. It quotes neither the command nor the command's output.
    """
    key, variable = source, variable_of(source)
    if variable is not None:
        key = os.environ.get(variable, "")
    elif source.startswith("!"):
        with anyio.move_on_after(COMMAND_SECONDS) as running:
            done = await anyio.run_process(source[1:], stdin=subprocess.DEVNULL, check=False)
        if running.cancelled_caught:
            raise invalid(f"The command in {setting} did not end in {COMMAND_SECONDS} s.")
        if done.returncode:
            raise invalid(f"The command in {setting} failed with status {done.returncode}.")
        key = done.stdout.decode("utf-8-sig", errors="replace")
    if not (key := key.strip()):
        hint = "" if variable is None else " The hub has the environment that it was started in."
        raise invalid(f"{setting} gives no key.{hint}")
    if not (key.isascii() and key.isprintable()):
        raise invalid(f"{setting} must give one line of ASCII.")
    return key
