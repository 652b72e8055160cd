"""Finds the things in a picture, with one trained network."""
