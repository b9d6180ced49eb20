"""Finding, launching and driving Chromium."""
