"""Provides the console's colours: the themes, the saved choice and NO_COLOR."""
