"""Secret URLs on the hub's TCP port: the live link and the CDP address."""
