"""Photos, as upright RGB."""

import os
import re
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import TiffImageFile

from workbench.errors import InputError
from workbench.media.inputs import SIZE_LIMIT, check_size, local_file

SUFFIXES = ".jpg .jpeg .jfif .png .heic .heif .avif .webp .tif .tiff .bmp .pgm .ppm .pnm"
_FORMATS = ["JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP", "PPM", "GIF"]

# What stands a picture upright, for each EXIF orientation.
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def is_picture(path: Path) -> bool:
    """Whether the name is that of a picture."""
    return path.suffix.lower() in SUFFIXES.split()


def natural(path: Path) -> tuple[list, Path]:
    """A key that sorts `2.jpg` before `10.jpg`."""
    parts = re.split(r"(\d+)", str(path.with_suffix("")).casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], path


def list_pictures(folder: Path) -> list[Path]:
    """The pictures in a folder, without hidden files, in natural order."""
    try:
        shown = [path for path in folder.iterdir() if not path.name.startswith(".")]
        return sorted((p for p in shown if is_picture(p) and not p.is_dir()), key=natural)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}; make the folder readable") from error


def read_picture(path: str | os.PathLike) -> np.ndarray:
    """Return a photo as (height, width, 3) uint8, turned as its EXIF says, over white if clear."""
    file = local_file(path)
    pillow_heif.register_heif_opener()
    try:
        with Image.open(file, formats=_FORMATS) as image:
            return as_rgb(image, str(path))
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(f"{path}: the picture is past {SIZE_LIMIT}; scale it down") from error
    except Exception as error:  # Each of Pillow's readers fails in its own ways.
        raise InputError(
            f"{path}: damaged, or not a picture; copy it again, or save it as JPEG or PNG"
        ) from error


def as_rgb(image: object, name: str = "the picture") -> np.ndarray:
    """Check a user's array or PIL image, and return it as (height, width, 3) uint8."""
    if isinstance(image, Image.Image):
        check_size(name, *image.size)
        return _pixels(_upright(image))
    array = np.asarray(image)
    if array.dtype == np.uint8 and array.ndim == 2 and array.size:
        array = np.dstack([array] * 3)
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] != 3 or not array.size:
        raise InputError(
            f"{name}: {array.dtype} of shape {array.shape} is not a picture; "
            "give RGB uint8 of shape (height, width, 3)"
        )
    check_size(name, array.shape[1], array.shape[0])
    return array


def _upright(image: Image.Image) -> Image.Image:
    """Pillow's own `exif_transpose` writes the tags again, and fails on any of an odd type."""
    if isinstance(image, TiffImageFile):  # It turns as it loads, and wrongly if mapped by name.
        name, image.filename = image.filename, ""
        image.load()
        image.filename = name
    turn = _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return image if turn is None else image.transpose(turn)


def _pixels(image: Image.Image) -> np.ndarray:
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(_eight_bit(np.asarray(image, np.float32)))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    # `convert` would copy even an RGB picture.
    return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def _eight_bit(grey: np.ndarray) -> np.ndarray:
    """Deep grey seldom says what white is, so take the power of two above all but hot pixels."""
    grey = np.nan_to_num(grey, posinf=0, neginf=0)
    dark, bright = np.percentile(grey, [0.1, 99.9])
    black = min(dark, 0)
    span = 2 ** np.ceil(np.log2(bright - black or 1))
    return ((grey - black) * 256 / span).clip(0, 255).astype(np.uint8)
