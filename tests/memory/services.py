"""The hub, memory and one worker, on real sockets in this process."""

from contextlib import ExitStack, contextmanager

from showtell.runtime.session import state_of
from showtell_common.ports import free_hub_port
from showtell_hub.service import HubService
from showtell_memory.service import MemoryService
from showtell_vision.service import VisionService
from tests.memory.made_up import SPACES
from tests.waiting import wait_for


@contextmanager
def running(settings, worker=VisionService):
    """Gives the worker, and the settings with the hub's address."""
    settings = settings.model_copy(update={"hub": f"127.0.0.1:{free_hub_port('127.0.0.1')}"})
    with ExitStack() as stack:
        for kind in (HubService, MemoryService, worker):
            service = kind(settings, SPACES) if kind is MemoryService else kind(settings)
            stack.enter_context(service.in_background())
        yield service, settings


def wait_until_consolidated(session):
    """A running memory waits only some seconds for this before it recognises."""
    wait_for(lambda: not state_of(session).consolidating, "consolidation")
