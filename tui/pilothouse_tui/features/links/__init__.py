"""A session's live link."""
