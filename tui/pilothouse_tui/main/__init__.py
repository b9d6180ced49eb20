"""The main screen with its session list and wall, and the palette and help that it opens."""
