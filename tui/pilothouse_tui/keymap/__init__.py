"""Which key does what: the defaults, the user's `[keys]`, and what an observer goes without."""
