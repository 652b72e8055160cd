"""Turns photos and videos into a data set whose labels are the taught objects."""
