"""Network addresses of cameras, which often hold a password."""

import re
from urllib.parse import SplitResult, quote, unquote, urlsplit

from showtell_common.errors import ShowtellError

# People leave "/", "#" and "@" in a password unescaped, so it runs to the last "@" before a query.
CREDENTIALS = re.compile(r"(?<=://)([^:/\[]*):(?![0-9]+/)((?:(?![?&]\w+=).)*)@", re.DOTALL)
NO_SCHEME = re.compile(r"[^/\\:]{2,}:[^=]*@(.*)", re.DOTALL)


def shown(source: str) -> str:
    """A source as it may be shown. Of a URL only the host is, as a path can hold a password too."""
    scheme, is_url, rest = CREDENTIALS.sub("", source, count=1).partition("://")
    if not is_url:
        return found[1] if (found := NO_SCHEME.match(source)) else source
    if re.match(r"[^?/]*:[0-9]+/[^?]*@", rest):  # A port and a path, or a password like "12/ab".
        return f"{scheme}://..."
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
