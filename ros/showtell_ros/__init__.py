"""A ROS 2 node for a showtell station. It needs only Python 3.10 and what Ubuntu 22.04 packages."""


class Problem(Exception):
    """Its text is a sentence for the user."""
