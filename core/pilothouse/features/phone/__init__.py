"""Lets the operator answer requests from a paired phone."""
