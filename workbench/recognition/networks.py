"""Face networks: the built-in one, SFace on request, or any ONNX file of the usual kind."""

import hashlib
import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from workbench.errors import InputError
from workbench.heads.network import Network
from workbench.media.resources import shipped
from workbench.recognition.align import PIXELS, align, find_landmarks
from workbench.yaw.templates import unit_length

BUILT_IN, SFACE = "built-in", "sface"
SFACE_REPOSITORY = "opencv/face_recognition_sface"
SFACE_FILE = "face_recognition_sface_2021dec.onnx"
SFACE_REVISION = "3d7082438a6e4551e840c9b2bb60b71e8da4b524"
SFACE_SHA256 = "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79"
VERSION = b"1"  # of the way in which a crop is shown to a network


class FaceNetwork:
    """A descriptor: called on a stored crop and its yaw, it gives a vector of unit length.

    The network takes an aligned RGB face (1, 3, 112, 112), from 0 to 255 or, if it is `centred`,
    from -1 to 1. `name` differs between any two whose vectors must not be compared.
    """

    def __init__(self, file: Path, centred: bool = False) -> None:
        self.centred = centred
        self.name = fingerprint(file)
        try:
            self.network = Network(file)
            self.network(np.zeros((3, PIXELS, PIXELS), np.float32))
        except Exception as error:  # each runtime has errors of its own, with no common base
            remedy = "name an ONNX file that takes one RGB face of 3 x 112 x 112"
            raise InputError(f"{file}: not a face network; {remedy}") from error

    def __call__(self, crop: np.ndarray, yaw: float) -> np.ndarray:
        """The face and its mirror image count alike, so a turn left matches a turn right."""
        face = align(crop, find_landmarks(crop)).transpose(2, 0, 1).astype(np.float32, order="C")
        face = face / 127.5 - 1 if self.centred else face
        return unit_length((self.network(face) + self.network(face[..., ::-1].copy())).ravel())


def fingerprint(file: Path) -> str:
    """A digest of a network, and of any files of weights that it names beside it."""
    network = file.read_bytes()
    # In an ONNX file, such a name follows the key "location" and its own length.
    found = re.finditer(rb"\x0a\x08location\x12(.)", network, re.DOTALL)
    names = {
        network[each.end() : each.end() + each[1][0]].decode(errors="ignore") for each in found
    }
    sides = [side for name in sorted(names) if (side := file.parent / name).is_file()]
    whole = b"".join([network, *map(Path.read_bytes, sides), VERSION])
    return hashlib.sha256(whole).hexdigest()[:16]


def reference(network: str | Path) -> str:
    """How a gallery remembers a network: by its name, or by the whole path of its file."""
    if not isinstance(network, str | Path):
        remedy = f"give {SFACE!r} or an ONNX file, and try a descriptor of your own in `evaluate`"
        raise InputError(f"network={network!r:.40} cannot be stored; {remedy}")
    return network if network in (BUILT_IN, SFACE) else str(Path(network).expanduser().absolute())


def file_of(network: str) -> Path:
    """The file of a `reference`."""
    if network == BUILT_IN:
        return shipped("data/models") / "describer.onnx"
    if network == SFACE:
        return _fetch_sface()
    if not Path(network).is_file():
        remedy = f"give the network as an ONNX file that exists, {SFACE!r} or {BUILT_IN!r}"
        raise InputError(f"{network}: no such network; {remedy}")
    return Path(network)


def _fetch_sface() -> Path:
    """It is downloaded into huggingface_hub's cache. While that copy is sound, nothing is asked."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # It is read as the library loads.
    from huggingface_hub import hf_hub_download

    fetch = partial(hf_hub_download, SFACE_REPOSITORY, SFACE_FILE, revision=SFACE_REVISION)
    for again in False, True:
        with suppress(Exception):  # its own errors, and those of the libraries that it uses
            file = Path(str(fetch(local_files_only=not again, force_download=again)))
            if hashlib.sha256(file.read_bytes()).hexdigest() == SFACE_SHA256:
                return file
    address = f"https://huggingface.co/{SFACE_REPOSITORY}/resolve/{SFACE_REVISION}/{SFACE_FILE}"
    remedy = f"fetch {address} (39 MB), and give its path: --network {SFACE_FILE}"
    raise InputError(f"{SFACE}: could not be downloaded whole; {remedy}")
