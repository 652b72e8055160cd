"""Prints each object that is recognised, once for each showing."""

import sys

from showtell.client import Client, Percept

with Client(*sys.argv[1:]) as client:  # the address and the token; none are needed for `up`
    last_showing = None
    for event in client.events():
        is_named = isinstance(event, Percept) and event.name and event.settled
        if is_named and event.showing != last_showing:
            last_showing = event.showing
            print(f"{event.station} sees {event.name}", flush=True)
