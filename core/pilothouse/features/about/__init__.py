"""Describes and checks Pilothouse itself: help, version, skills and doctor."""
