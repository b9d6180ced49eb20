"""The demo: a small shop on loopback, and scripted agents that go about their errands in it."""
