"""Sessions that are created by name, with timers, links and a receipt."""
