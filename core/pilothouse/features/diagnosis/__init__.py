"""Reports what a page logged and requested, and how it performs."""
