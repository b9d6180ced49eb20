"""The command table, its grammar, and the verbs."""
