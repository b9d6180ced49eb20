"""Pilothouse beside agent-browser and Playwright MCP, in one run, on the same Chromium.

python -m benchmarks.peers [--rounds N] [WORK ...]
"""
