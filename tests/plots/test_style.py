import re
from base64 import b64decode
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from workbench import plots


def test_a_figure_describes_itself_unless_it_is_given_alt_text():
    figure = plots.Sheet()
    figure.subplots().set(title="A turn", xlabel="time (s)", ylabel="yaw (°)")
    assert figure._repr_mimebundle_()[1]["image/jpeg"]["alt"] == "A turn: yaw (°) against time (s)"
    figure.alt = "It rises."
    assert figure._repr_mimebundle_()[1]["image/jpeg"]["alt"] == "It rises."


def test_pdf_and_svg_have_the_moving_parts_and_sharp_pictures_in_their_place(tmp_path):
    figure = plots.Sheet()
    left, right = figure.subplots(1, 2)
    plots.Picture(left, np.zeros((300, 400), np.uint8)).set_animated(True)
    right.plot([0, 1], color="#123456")
    right.set_animated(True)
    for name in "a.pdf", "a.svg":
        figure.savefig(tmp_path / name)
    assert right.get_animated()

    pdf, svg = (tmp_path / "a.pdf").read_bytes(), (tmp_path / "a.svg").read_text()
    assert b"/Subtype /Image" in pdf and b"/FontFile2" in pdf and b"/Type3" not in pdf
    assert "#123456" in svg
    image = ElementTree.fromstring(svg).find(".//{*}image")
    width, height = left.get_position().size * figure.get_size_inches()
    points = [float(image.get(name)) for name in ("width", "height")]
    np.testing.assert_allclose(points, [72 * width, 72 * height], atol=1.5)
    pixels = Image.open(BytesIO(b64decode(re.search(r'base64,([^"]*)', svg)[1])))
    assert abs(pixels.width - width * plots.style.DPI) < 3
