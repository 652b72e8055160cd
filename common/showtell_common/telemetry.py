"""Keeps ONNX Runtime from reporting to its maker."""

import os
from functools import cache
from types import ModuleType

_SWITCH = "ORT_DISABLE_TELEMETRY"


@cache
def load_onnxruntime() -> ModuleType:
    """Call it before any library loads ONNX Runtime, which reads the switch only then.

    The variable is put back afterwards, since it belongs to the program that uses showtell.
    """
    before = os.environ.get(_SWITCH)
    os.environ[_SWITCH] = "1"
    try:
        import onnxruntime

        # The variable does not reach Windows' event tracing, or a runtime that was loaded earlier.
        onnxruntime.disable_telemetry_events()
    finally:
        if before is None:
            os.environ.pop(_SWITCH, None)
        else:
            os.environ[_SWITCH] = before
    module: ModuleType = onnxruntime
    return module
