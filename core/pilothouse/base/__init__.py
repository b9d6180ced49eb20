"""Holds the small building blocks that import nothing else of Pilothouse.

This file imports nothing, so that the CLI starts fast.
"""
