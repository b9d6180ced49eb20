"""Opens, reads and acts on pages."""
