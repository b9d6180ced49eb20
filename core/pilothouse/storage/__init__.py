"""Stores what outlives the hub: the journal, the vault, pauses and output files."""
