"""Runs the demo: a small shop on loopback, and scripted agents that work in it."""
