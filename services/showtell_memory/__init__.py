"""Memory: showings, sensory and object memory, and the vote that names an object."""
