"""HTTP Digest with SHA-256, which FFmpeg 8 lacks. PyAV 18, the last for Python 3.11, has that."""

from contextlib import suppress
from urllib.parse import unquote, urlsplit

import av
import httpx

IS_LACKING = av.__version__.startswith("18.")


def login_header(address: str, timeout: float) -> str | None:
    """For one request. None if the camera asks for a login that FFmpeg knows."""
    url = urlsplit(address)
    login = httpx.DigestAuth(unquote(url.username or ""), unquote(url.password or ""))
    with (
        suppress(httpx.HTTPError, httpx.InvalidURL, StopIteration, KeyError, NotImplementedError),
        httpx.Client(verify=False, trust_env=False, timeout=timeout) as http,
        http.stream("GET", httpx.URL(address).copy_with(userinfo=b"")) as refusal,
    ):
        flow = login.auth_flow(refusal.request)
        next(flow)
        header = flow.send(refusal).headers["Authorization"]
        if "algorithm=SHA" in header:
            return f"Authorization: {header}\r\n"
    return None
