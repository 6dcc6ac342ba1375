import struct

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from tests.media.videos import moving
from workbench.errors import InputError
from workbench.media.clips import open_clip
from workbench.media.pictures import as_rgb, read_picture

PICTURE = moving(1)[0]
# How a camera stores an upright picture under each EXIF orientation.
STORED = {
    1: PICTURE,
    2: PICTURE[:, ::-1],
    3: PICTURE[::-1, ::-1],
    4: PICTURE[::-1],
    5: PICTURE.swapaxes(0, 1),
    6: np.rot90(PICTURE),
    7: PICTURE[::-1, ::-1].swapaxes(0, 1),
    8: np.rot90(PICTURE, -1),
}


def difference(a, b):
    return np.abs(a.astype(int) - b).mean()


@pytest.mark.parametrize("name", ["a.JPG", "a.png", "a.tif", "a.HEIC"])
@pytest.mark.parametrize("orientation", STORED)
def test_exif_orientation(tmp_path, name, orientation):
    image = Image.fromarray(np.ascontiguousarray(STORED[orientation]))
    exif = image.getexif()
    exif[0x0112] = orientation
    if name.endswith("HEIC"):
        heif = pillow_heif.from_bytes("RGB", image.size, image.tobytes())
        heif.save(tmp_path / name, exif=exif.tobytes(), quality=90)
    else:
        image.save(tmp_path / name, exif=exif, quality=95)
    assert difference(read_picture(tmp_path / name), PICTURE) < 8


def test_grey_deep_palette_and_cmyk_pictures(tmp_path):
    grey = PICTURE[..., 1]
    image = Image.fromarray(PICTURE)
    for name, saved, expected in [
        ("grey.png", Image.fromarray(grey), grey[..., None]),
        ("deep.png", Image.fromarray(grey.astype(np.uint16) * 257), grey[..., None]),
        ("deep.pgm", Image.fromarray(grey.astype(np.uint16) * 257), grey[..., None]),
        ("float.tif", Image.fromarray(grey.astype(np.float32) / 255), grey[..., None]),
        ("palette.png", image.quantize(), np.asarray(image.quantize().convert("RGB"))),
        ("cmyk.tif", image.convert("CMYK"), PICTURE),
    ]:
        saved.save(tmp_path / name)
        picture = read_picture(tmp_path / name)
        assert (picture.shape, picture.dtype) == (PICTURE.shape, np.uint8)
        assert difference(picture, expected) == 0, name


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.tif", "L"), ("a.tif", "P"), ("a.tif", "RGBA"), ("a.png", "P"), ("a.png", "RGBA"),
     ("a.jpg", "L")],
)  # fmt: skip
def test_any_mode_stands_upright_as_a_file_or_a_pil_image(tmp_path, name, mode, orientation):
    image = Image.fromarray(np.ascontiguousarray(STORED[orientation][..., 1])).convert(mode)
    exif = image.getexif()
    exif[0x0112] = orientation
    image.save(tmp_path / name, exif=exif)
    assert difference(read_picture(tmp_path / name), PICTURE[..., 1:2]) < 3
    with Image.open(tmp_path / name) as opened:
        assert difference(open_clip(opened)[0], PICTURE[..., 1:2]) < 3
        assert difference(as_rgb(opened), PICTURE[..., 1:2]) < 3  # It is not turned twice.


@pytest.mark.parametrize(
    ("name", "kind", "white"),
    [("a.png", "u2", 1023), ("a.tif", "u2", 4095), ("a.pgm", "u2", 4095), ("a.tif", "i4", 255),
     ("a.tif", "f4", 255), ("a.tif", "f4", 4095), ("a.tif", "f4", 65535)],
)  # fmt: skip
def test_deep_grey_of_any_range_is_as_bright_as_the_original(tmp_path, name, kind, white):
    deep = (PICTURE[..., 1] / 255 * white).round().astype(kind)
    deep[0, 0] = np.nan if kind == "f4" else 65535  # a dead pixel, or a hot one
    Image.fromarray(deep).save(tmp_path / name)
    assert difference(read_picture(tmp_path / name), PICTURE[..., 1:2]) < 1


@pytest.mark.parametrize("tag", [0x010F, 0x011A, 0x0128, 0x8769])
@pytest.mark.parametrize("kind", [1, 2, 7, 9, 11])
def test_an_exif_tag_of_an_odd_type_does_no_harm(tmp_path, tag, kind):
    orientation = struct.pack("<HHII", 0x0112, 3, 1, 6)
    odd = struct.pack("<HHI4s", tag, kind, 1 if kind > 7 else 4, b"abc\xc0")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + orientation + odd + bytes(4)
    Image.fromarray(np.ascontiguousarray(STORED[6])).save(tmp_path / "a.jpg", exif=exif)
    assert difference(read_picture(tmp_path / "a.jpg"), PICTURE) < 10


def test_what_is_transparent_is_white(tmp_path):
    alpha = np.full(PICTURE.shape[:2], 255, np.uint8)
    alpha[:10] = 0
    Image.fromarray(np.dstack([PICTURE, alpha])).save(tmp_path / "a.png")
    picture = read_picture(tmp_path / "a.png")
    assert (picture[:10] == 255).all() and (picture[10:] == PICTURE[10:]).all()


def test_a_folder_is_read_in_natural_order_without_strays(tmp_path):
    names = ["2.jpg", "10.JPG", "a1.png", "B.jpeg", "顔 é.png"]
    for i, name in enumerate(names):
        Image.fromarray(PICTURE[: 20 + i]).save(tmp_path / name)
    for stray in (".DS_Store", "._2.jpg", "Thumbs.db", "labels.csv"):
        (tmp_path / stray).write_text("x")
    photos, video = open_clip(tmp_path), open_clip(tmp_path, fps=10)
    assert photos.files == names and [len(frame) for frame in photos] == [20, 21, 22, 23, 24]
    assert video.files is None and video.times[-1] == 0.4


def test_an_unreadable_picture_keeps_its_place_and_is_named(tmp_path):
    for i in range(3):
        Image.fromarray(PICTURE).save(tmp_path / f"{i}.jpg")
    (tmp_path / "0.jpg").write_bytes((tmp_path / "1.jpg").read_bytes()[:900])
    clip = open_clip(tmp_path)
    with pytest.warns(UserWarning, match="0.jpg: damaged"):
        assert [frame.any() for frame in clip] == [False, True, True]
    assert list(clip.unreadable) == [0]
    with pytest.raises(InputError, match="0.jpg: damaged"):
        open_clip(tmp_path / "0.jpg")


@pytest.mark.parametrize("side", [8200, 60000])
def test_a_picture_past_the_limit_is_refused_from_its_header(tmp_path, side):
    (tmp_path / "a.pgm").write_text(f"P5 {side} {side} 255\n")
    with pytest.raises(InputError, match="limit of 8192x8192"):
        read_picture(tmp_path / "a.pgm")


def test_real_exif_examples_all_stand_upright(outside):
    first, *others = open_clip(outside / "formats/exif")
    assert len(others) == 8 and all(difference(first, other) < 5 for other in others)
