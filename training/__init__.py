"""Makes the weights that ship with showtell. This package is not part of the wheel."""
