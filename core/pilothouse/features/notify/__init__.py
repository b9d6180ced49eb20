"""Tells the operator of a request that waits: by a notice to their services, or by a command."""
