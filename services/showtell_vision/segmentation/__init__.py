"""Sharpens a thing's rough mask, and cuts out its picture."""
