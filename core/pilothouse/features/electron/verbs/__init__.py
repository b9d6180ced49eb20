"""The `electron` verbs. Each app is driven through a session that is attached to it."""
