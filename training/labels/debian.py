"""Cut-outs and textures from two Debian packages, which need no labelling."""

import re
import subprocess
import zipfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from showtell_proto.base import Image
from training.sprites import shrink, trim

PACKAGES = ("tuxpaint-stamps-default=2022.06.04-1", "sweethome3d-furniture=1.8-1")
STAMPS = re.compile(
    r"stamps/(animals|food|hobbies|household|medical|sports|vehicles|seasonal|clothes|space"
    r"|people/toys|plants/(mushrooms|flowers)|symbols/(money|chess|faces)|town/(roadsigns|flags))/"
)
LARGEST_HELD_CM = 45

Sorted = Iterator[tuple[str, str, Image]]


def gather_cutouts(packages: Path, material: Path) -> None:
    """Writes `material`/cutouts/KIND/NAME.png. On Debian 12, it fetches the packages."""
    if not packages.exists():
        packages.mkdir(parents=True)
        subprocess.run(["apt-get", "download", *PACKAGES], cwd=packages, check=True)
        for package in packages.glob("*.deb"):
            subprocess.run(["dpkg", "--extract", package, packages], check=True)
    for kind, name, picture in (*_stamps(packages), *_furniture(packages)):
        (material / "cutouts" / kind).mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(material / "cutouts" / kind / f"{name}.png"), picture)


def _stamps(packages: Path) -> Sorted:
    """Tux Paint's cut-outs, which are mostly photographs."""
    for path in sorted(packages.rglob("*.png")):
        if STAMPS.search(path.as_posix()) and "mirror" not in path.stem:
            stamp = _decoded(path.read_bytes(), cv2.IMREAD_UNCHANGED)
            if stamp.shape[2:] == (4,) and max(stamp.shape) >= 80:
                yield "things", f"{path.parent.name}_{path.stem}", shrink(trim(stamp), 256)


def _furniture(packages: Path) -> Sorted:
    """The icons and textures of Sweet Home 3D's libraries."""
    for library in sorted(packages.rglob("*.sh3f")):
        with zipfile.ZipFile(library) as archive:
            text = archive.read("PluginFurnitureCatalog.properties").decode("latin-1")
            entries = dict(re.findall(r"^(\w+#\d+)=(.*?)\s*$", text, re.MULTILINE))
            for number in (key[5:] for key in entries if key.startswith("icon#")):
                encoded = archive.read(entries[f"icon#{number}"].lstrip("/"))
                icon = _decoded(encoded, cv2.IMREAD_UNCHANGED)
                size = max(float(entries[f"{side}#{number}"]) for side in ("width", "height"))
                kinds = {"Characters": "figures", "Lights": "furniture", "Vehicles": "things"}
                by_size = "things" if size < LARGEST_HELD_CM else "furniture"
                if icon.shape[2:] == (4,):
                    kind = kinds.get(entries[f"category#{number}"], by_size)
                    yield kind, f"{library.stem}_{number}", trim(icon)
            if library.stem == "Reallusion":  # its textures are skins and faces
                continue
            for number, name in enumerate(n for n in archive.namelist() if n.endswith(".jpg")):
                texture = _decoded(archive.read(name), cv2.IMREAD_COLOR)
                if min(texture.shape[:2]) >= 128:
                    coarse = cv2.resize(texture, (8, 8), interpolation=cv2.INTER_AREA)
                    kind = "surfaces" if coarse.std((0, 1)).max() < 14 else "prints"
                    yield kind, f"{library.stem}_{number}", shrink(texture, 256)


def _decoded(data: bytes, flags: int) -> Image:
    """A file that is no picture gives one pixel, which is too small to be used."""
    picture = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    return np.zeros((1, 1), np.uint8) if picture is None else picture
