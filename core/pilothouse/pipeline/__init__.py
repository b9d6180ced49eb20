"""The one path of every call: compile, gate, run, verify, redact, present, journal."""
