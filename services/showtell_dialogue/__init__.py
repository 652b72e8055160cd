"""Dialogue: text and percepts in, text and commands out."""
