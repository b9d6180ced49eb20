"""The messages between the hub and a console: `events` one way, `orders` the other."""
