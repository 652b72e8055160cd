"""Network addresses of cameras, which often hold a password."""

import re
from urllib.parse import SplitResult, quote, unquote, urlsplit

from showtell_common.errors import ShowtellError

# Up to the last "@": people leave "/", "#" and "@" in a password unescaped.
CREDENTIALS = re.compile(r"(?<=://)([^:/@]*):(?![0-9]+/)(.*)@", re.DOTALL)


def shown(source: str) -> str:
    """A source as it may be shown. Of a URL only the host is, as a path can hold a password too."""
    scheme, is_url, rest = CREDENTIALS.sub("", source).partition("://")
    if not is_url:
        return source.rpartition("@")[2] if re.match(r"[^/\\@:]{2,}:.*@", source) else source
    return f"{scheme}://{re.split('[/?#]', rest)[0].rpartition('@')[2]}"


def parse_url(url: str, schemes: tuple[str, ...]) -> SplitResult:
    """The URL, with its user name and password escaped whether or not they were."""
    escaped = CREDENTIALS.sub(
        lambda found: ":".join(quote(unquote(part), safe="") for part in found.groups()) + "@", url
    )
    try:
        parts = urlsplit(escaped)
        if parts.scheme in schemes and parts.hostname and parts.port != 0:
            return parts
    except ValueError:
        pass
    forms = " or ".join(f"{scheme}://HOST" for scheme in schemes)
    raise ShowtellError(f"{shown(url)} is not an address of the form {forms}.")
