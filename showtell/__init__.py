"""Hold an object up to a camera, say what it is, and it is known from then on.

    import showtell

    with showtell.open("shelf") as memory:
        memory.teach("cup", "cup.mp4")
        print(memory.recognize("photo.jpg")[0].name)

`open` needs no server. `Client` does the same over HTTP, with a system on any machine.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from showtell.api.frames import CameraFrame as CameraFrame
    from showtell.api.memory import Memory as Memory
    from showtell.api.memory import open as open
    from showtell.api.results import Answer as Answer
    from showtell.api.results import LiveObject as LiveObject
    from showtell.api.results import LivePercept as LivePercept
    from showtell.api.results import Scene as Scene
    from showtell.api.results import Thing as Thing
    from showtell.client import Client as Client
    from showtell_common.errors import ShowtellError as ShowtellError
    from showtell_proto.events import ObjectEvent as ObjectEvent
    from showtell_proto.knowledge import Change as Change
    from showtell_proto.knowledge import KnownObject as KnownObject
    from showtell_proto.knowledge import Lesson as Lesson
else:
    # Each name is loaded when it is first used, since every service imports this package too.
    _MODULES = {
        "showtell.api.frames": ("CameraFrame",),
        "showtell.api.memory": ("Memory", "open"),
        "showtell.api.results": ("Answer", "LiveObject", "LivePercept", "Scene", "Thing"),
        "showtell.client": ("Client",),
        "showtell_common.errors": ("ShowtellError",),
        "showtell_proto.events": ("ObjectEvent",),
        "showtell_proto.knowledge": ("Change", "KnownObject", "Lesson"),
    }
    __all__ = [name for names in _MODULES.values() for name in names]

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module 'showtell' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
