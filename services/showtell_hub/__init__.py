"""The hub: passes messages on, and hands work to the next free worker."""
