"""What outlives the hub."""
