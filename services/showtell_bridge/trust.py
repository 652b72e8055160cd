"""Whose certificates a broker or a webhook's receiver may show."""

import ssl
from pathlib import Path

from showtell_common.errors import ShowtellError


def trusting(ca_file: Path | None = None) -> ssl.SSLContext:
    """The authorities in the file, or else the system's."""
    try:
        trust = ssl.create_default_context(cafile=ca_file)
    except OSError:
        raise ShowtellError(f"{ca_file} cannot be read as a PEM certificate.") from None
    # Since Python 3.13, this flag refuses a home-made authority that states no key usage.
    trust.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return trust
