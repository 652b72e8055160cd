"""Hold an object up to a camera, say what it is, and it is known from then on."""
