"""Draws training scenes from the labelled material."""
