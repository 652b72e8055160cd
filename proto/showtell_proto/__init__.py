"""The messages on the bus, the table of topics and the codec."""
