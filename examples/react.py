"""Prints each object that is recognised, once for each showing."""

import sys

import showtell

# The arguments are the address and the token. Beside `showtell up`, both can be left out.
with showtell.Client(*sys.argv[1:]) as client:
    last_showing = None
    for percept in client.events("percept"):
        if percept.name and percept.settled and percept.showing != last_showing:
            last_showing = percept.showing
            print(f"{percept.station} sees {percept.name}", flush=True)
