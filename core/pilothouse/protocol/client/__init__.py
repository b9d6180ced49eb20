"""Connects to the hub: for one call, for an agent that stays, or for a console.

This file imports nothing, so that the CLI starts fast.
"""
