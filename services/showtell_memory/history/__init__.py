"""What the stations have seen: recording it, and reviewing what was not recognised."""
