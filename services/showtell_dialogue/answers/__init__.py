"""Answers to questions about the objects and about their numbers."""
