"""A session's snapshot, logs, requests and files."""
