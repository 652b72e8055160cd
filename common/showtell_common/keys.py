"""The bus's CURVE keys and the API's token, made at the first start."""

import secrets
from pathlib import Path
from typing import Annotated, TypeVar

import zmq
from filelock import FileLock
from pydantic import BaseModel, StringConstraints, ValidationError

from showtell_common.errors import ShowtellError
from showtell_common.private import private_folder, write_private
from showtell_common.settings import Settings

Z85 = Annotated[str, StringConstraints(pattern=r"^[0-9a-zA-Z.\-:+=^!/*?&<>()\[\]{}@%$#]{40}$")]


class HubKey(BaseModel):
    secret: Z85
    allowed: list[Z85]
    """The public keys that may connect."""


class MachineKey(BaseModel):
    hub: Z85
    public: Z85
    secret: Z85


Key = TypeVar("Key", HubKey, MachineKey)


def hub_key(settings: Settings) -> HubKey:
    return _read(HubKey, _with_keys(settings.key_folder) / "hub.json")


def machine_key(settings: Settings) -> MachineKey:
    return _read(MachineKey, _with_keys(settings.key_folder) / "machine.json")


def api_token(settings: Settings) -> str:
    if settings.token:
        return settings.token
    path = settings.key_folder / "token"
    if not path.exists():
        with _making(settings.key_folder):
            if not path.exists():
                write_private(path, secrets.token_hex(24) + "\n")
    token = path.read_text(encoding="utf-8-sig").strip()
    if not token:
        raise ShowtellError(f"The token file {path} is empty; delete it to get a new token.")
    return token


def _with_keys(folder: Path) -> Path:
    machine_file = folder / "machine.json"
    if not machine_file.exists():
        with _making(folder):
            if not machine_file.exists():
                hub_public, hub_secret = (key.decode() for key in zmq.curve_keypair())
                public, secret = (key.decode() for key in zmq.curve_keypair())
                hub = HubKey(secret=hub_secret, allowed=[public])
                machine = MachineKey(hub=hub_public, public=public, secret=secret)
                write_private(folder / "hub.json", hub.model_dump_json())
                write_private(machine_file, machine.model_dump_json())
    return folder


def _making(folder: Path) -> FileLock:
    """Services start together, and must all end up with the same keys."""
    private_folder(folder.parent)
    return FileLock(private_folder(folder) / "lock", mode=0o600)


def _read(kind: type[Key], path: Path) -> Key:
    try:
        return kind.model_validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        raise ShowtellError(
            f"The key file {path} is missing or damaged; delete {path.parent} to get new keys."
        ) from None
