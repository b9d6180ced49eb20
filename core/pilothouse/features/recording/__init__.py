"""Videos of sessions: frames spooled to disk, then encoded and verified."""
