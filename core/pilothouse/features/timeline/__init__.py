"""Adds to the journal's rows what makes them a timeline: plain words, controls and pictures."""
