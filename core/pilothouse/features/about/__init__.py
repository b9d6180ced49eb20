"""Commands about Pilothouse itself: help, version, skills and doctor."""
