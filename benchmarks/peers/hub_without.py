"""Runs a hub that lacks the features named, to measure their cost: `hub_without.py timeline`."""

import sys

from pilothouse.cli.main import main
from pilothouse.features import catalog

catalog.FEATURES = tuple(f for f in catalog.FEATURES if f.__module__.split(".")[2] not in sys.argv)
sys.argv[1:] = ["serve"]
sys.exit(main())
