"""Vision: separates the held object from hand and room, and computes its features."""
