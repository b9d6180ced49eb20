"""Runs an agent's JavaScript in a limited child process, and declares `eval` and `script`."""

from pilothouse.features.scripts.run import ScriptRun, run_script
from pilothouse.features.scripts.source import check_source

__all__ = ["ScriptRun", "check_source", "run_script"]
