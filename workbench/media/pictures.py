"""Photos, as upright RGB."""

import os
import re
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageOps

from workbench.errors import InputError
from workbench.media.inputs import SIZE_LIMIT, check_size, local_file

SUFFIXES = ".jpg .jpeg .jfif .png .heic .heif .avif .webp .tif .tiff .bmp .pgm .ppm .pnm"
_FORMATS = ["JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP", "PPM", "GIF"]


def is_picture(path: Path) -> bool:
    """Whether the name is that of a picture."""
    return path.suffix.lower() in SUFFIXES.split()


def list_pictures(folder: Path) -> list[Path]:
    """The pictures in a folder, without hidden files, `2.jpg` before `10.jpg`."""

    def natural(path: Path) -> tuple[list, str]:
        parts = re.split(r"(\d+)", path.stem.casefold())
        return [int(part) if i % 2 else part for i, part in enumerate(parts)], path.name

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
            check_size(path, *image.size)
            return _rgb(ImageOps.exif_transpose(image))
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(f"{path}: the picture is past {SIZE_LIMIT}; scale it down") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise InputError(
            f"{path}: damaged, or not a picture; copy it again, or save it as JPEG or PNG"
        ) from error


def _rgb(image: Image.Image) -> np.ndarray:
    if image.mode.startswith(("I", "F")):  # Pillow would clip deep grey to white.
        white = 1 if image.mode == "F" else 65535
        grey = np.asarray(image, np.float32) * (255 / white)
        image = Image.fromarray(grey.round().clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.array(image.convert("RGB"))
