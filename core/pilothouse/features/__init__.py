"""The features, one to a folder."""
