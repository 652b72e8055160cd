"""Gathers real pictures and labels them with pretrained networks."""
