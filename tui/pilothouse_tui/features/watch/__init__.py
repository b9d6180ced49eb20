"""One page, full screen."""
