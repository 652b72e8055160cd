"""Takes frames through capture's loop and vision, in the same way for each way in."""
