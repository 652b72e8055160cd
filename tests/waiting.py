import time


def wait_for(condition, what=None, timeout=60, pause=0.03):
    """The first true value of `condition`. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what or condition}"
        time.sleep(pause)
    return value
