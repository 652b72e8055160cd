"""Decides when the detector looks, and where."""
