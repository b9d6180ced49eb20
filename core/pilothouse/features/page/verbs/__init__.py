"""The page commands, one group to a module."""
