"""The operator's terminal console. It is only a client: all state lives in the hub."""
