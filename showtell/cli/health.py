"""`status`, `remove-station` and `doctor`."""

import json
import ssl
from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from typer import Argument, Exit, Option

from showtell.cli.options import Camera, Config, Data, Hub, Json, KeyFile, NoSpeech, Port
from showtell.cli.tables import print_table
from showtell_common.config.loading import load_settings
from showtell_common.errors import ShowtellError
from showtell_common.web import own_address, own_trust


def status(
    address: Annotated[
        str | None, Argument(help="The console's address. Default: the one on this machine.")
    ] = None,
    trust: Annotated[
        Path | None, Option(metavar="FILE", help="From `showtell keys certificate`.")
    ] = None,
    as_json: Json = False,
    port: Port = None,
    data: Data = None,
    config: Config = None,
) -> None:
    """Show how each service is doing. It fails unless the system can learn."""
    if address:
        report = _fetch(address, _trusting(trust))
    else:
        settings = load_settings({"port": port, "data": data}, config)
        report = _fetch(own_address(settings), own_trust(settings))
    if as_json:
        print(json.dumps(report))
    else:
        _show(report)
    raise Exit(0 if report["ready"] else 1)


def _trusting(certificate: Path | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=certificate)
    except OSError:
        raise ShowtellError(f"{certificate} holds no certificate.") from None


def _fetch(address: str, trust: ssl.SSLContext) -> Any:
    import httpx  # every command would load it at start

    scheme, _, rest = address.rpartition("://")
    if scheme not in ("", "http", "https"):
        raise ShowtellError("The address must begin with http:// or https://.")
    # The address that `up` prints ends in a ticket, which must not be repeated in an error.
    origin = f"{scheme or 'http'}://{rest.partition('/')[0].partition('?')[0].rpartition('@')[2]}"
    try:
        answer = httpx.get(
            f"{origin}/status", verify=trust, timeout=10, trust_env=False, follow_redirects=True
        )
        report = answer.raise_for_status().json()
    except httpx.HTTPStatusError as error:
        refusal = error.response.reason_phrase.lower()
        raise ShowtellError(f"No showtell answers at {origin}: {refusal}.") from error
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        cause = _system_error(error) or error
        if isinstance(cause, ssl.SSLCertVerificationError):
            raise ShowtellError(
                f"The certificate of {origin} is not trusted ({cause.verify_message}); "
                "save `showtell keys certificate` to a file, and name it with --trust."
            ) from error
        text = str(getattr(cause, "strerror", None) or cause).lower().rstrip(".")
        raise ShowtellError(f"No showtell answers at {origin}: {text}.") from error
    if not isinstance(report, dict) or not {"ready", "services", "advice"} <= report.keys():
        raise ShowtellError(f"What answers at {origin} is not showtell.")
    return report


def _system_error(error: BaseException | None) -> OSError | None:
    """httpx wraps it in errors of its own."""
    while error is not None and not isinstance(error, OSError):
        error = error.__cause__ or error.__context__
    return error


def _show(report: Any) -> None:
    services = report["services"]
    print_table(
        "service station host version state per-second ms dropped errors",
        (
            [
                *(each.get(key) for key in ("service", "station", "host", "version", "state")),
                f"{each['rate']:.1f}",
                None if each["latency"] is None else round(1000 * each["latency"]),
                each["counts"].get("dropped"),
                each["counts"].get("errors", 0) + each["counts"].get("malformed", 0),
            ]
            for each in services
        ),
    )
    print()
    for each in services:
        if each["problem"]:
            print(f"{each['service']} on {each['host']}: {each['problem']} {each['advice']}")
    print("The system can learn." if report["ready"] else "The system cannot learn:")
    for missing, advice in zip(report["missing"], report["advice"], strict=True):
        print(f"  {missing} {advice}")


def remove_station(
    name: Annotated[str, Argument(help="The station's name.")],
    port: Port = None,
    data: Data = None,
    config: Config = None,
) -> None:
    """Stop listing a station as down, once it is gone for good."""
    from showtell.client import Client
    from showtell_common.security.keys import api_token

    settings = load_settings({"port": port, "data": data}, config)
    with closing(Client(own_address(settings), api_token(settings), own_trust(settings))) as client:
        client.call("DELETE", f"/api/stations/{quote(name, safe='')}")
    print(f"Removed the station {name}.")


class Check(StrEnum):
    OPENCV = "opencv"
    CAMERA = "camera"
    MICROPHONE = "microphone"
    MODELS = "models"
    KEYS = "keys"
    HUB = "hub"


def doctor(
    checks: Annotated[list[Check] | None, Argument(help="Default: all.")] = None,
    camera: Camera = None,
    hub: Hub = None,
    key_file: KeyFile = None,
    no_speech: NoSpeech = False,
    data: Data = None,
    config: Config = None,
) -> None:
    """List cameras and microphones, and check them, OpenCV, the models, the keys and the hub.

    Missing models are fetched.
    """
    from showtell.runtime import checkup

    flags = {"camera": camera, "hub": hub, "key_file": key_file, "data": data}
    settings = load_settings(flags | {"speech.enabled": False if no_speech else None}, config)
    failed = False
    for check in checks or Check:
        for finding in checkup.findings(check, settings):
            failed |= finding.verdict == "FAILED"
            print(f"{finding.verdict:7}{check:12}{finding.text}", flush=True)
    raise Exit(failed)
