"""Status: health, metrics, the HTTP API and the console."""
