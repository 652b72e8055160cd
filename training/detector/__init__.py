"""Trains the detector's head on the tokens of DINOv2, which stays as it is."""
