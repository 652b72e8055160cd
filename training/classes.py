"""What a label can say about a pixel.

A label is the set of classes that the pixel may have, as bits. So an unlabelled cup in the
background is "room or loose thing", and is not taught as room.
"""

ROOM, PERSON, HAND, SHOWN, LOOSE = (1 << bit for bit in range(5))
"""A shown thing is one that someone holds, or that the picture is about. Any other is loose."""
CLASSES = 5
BODY = PERSON | HAND
THING = SHOWN | LOOSE
BACKGROUND = ROOM | LOOSE
"""Mostly room. Training leans towards room wherever that is allowed and a shown thing is not."""
ANYTHING = ROOM | BODY | THING
