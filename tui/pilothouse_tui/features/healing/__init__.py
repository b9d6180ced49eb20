"""The review of how intents found their elements."""
