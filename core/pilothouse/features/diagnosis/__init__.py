"""What a page logged and requested, and how it performs."""
