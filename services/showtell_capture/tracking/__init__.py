"""Gives each thing a lasting id, and decides which one is held."""
