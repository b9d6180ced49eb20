"""The console's features, one folder each. `catalog.py` lists them."""
