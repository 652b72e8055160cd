"""Capture: reads a camera, computes depth, attends, follows and cuts ROIs."""
