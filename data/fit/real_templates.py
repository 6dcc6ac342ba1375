"""Fit paper A's stages to real people: `python -m data.fit.real_templates`.

It makes the methods `real-templates` and `gradient-templates`, and the rungs of the ladder between
them. It needs WORKBENCH_DATA and the fitted trackers, since the default method
gives the boxes and the labels.
"""

import os
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from data.fit import sources
from workbench import datasets
from workbench.heads.finder import CLOSE_UPS, HeadFinder, head_finder
from workbench.results import yaw_of
from workbench.tracking.adaptive import adaptive_filter
from workbench.yaw import stages
from workbench.yaw.boxes import Box, crop, to_grey
from workbench.yaw.model import YawModel

MODELS = Path(__file__).parents[1] / "models"
SETS = ["pointing04", "london", "fairface"]
STEEPEST = 45  # degrees of pitch
PIXELS = 84  # of a head's box, as it is kept until it is sampled
LEAN, SHIFT = 6.0, 0.02  # deviations of a second copy's lean in degrees, and of its box in sides
LAMP = 0.2  # the deviation of the logarithm of its light at the box's side, over that in the middle
DARK_WALLS = 0.2  # the share of those copies whose studio wall is made darker than the face
EXAMPLES = 5000  # responses that a model keeps; with more, its sliders would be slow

# Equation 4's R as the paper prints it. Between real people the responses vary about 30 times as
# much. That is no noise from frame to frame, and with it the paper's eta would lag far more.
PUBLISHED_R = 1e-3 * np.array(
    [
        [1.864, 0.667, -0.701, -0.688, -1.640],
        [0.667, 0.681, -0.029, -0.559, -0.999],
        [-0.701, -0.029, 1.374, 0.167, -0.065],
        [-0.688, -0.559, 0.167, 0.665, 0.892],
        [-1.640, -0.999, -0.065, 0.892, 2.389],
    ]
)

# Each changes one stage of the one before. The finder says what is a head, so none refuses one.
GREY = YawModel(crop=head_finder).tuned(weakest=-np.inf)
GRADIENTS = GREY.tuned(sample=stages.gradients, resolution=42)
NINE = GRADIENTS.tuned(angles=np.linspace(-90, 90, 9), bases=100)
WHITENED = NINE.tuned(whiten=True)
FILTERS = {"filter": adaptive_filter, "eta": 1e-3, "beta": 0.02, "causal": False}


def with_wall(image: np.ndarray, box: Box, shade: float) -> np.ndarray:
    """A studio portrait in grey, with its pale wall painted `shade` times as bright as the face.

    Both studios have pale walls. From those alone, a model learns that the pale side is the wall.
    """
    colour, grey = image.astype(np.float32) + 1, to_grey(image)
    redness = cv2.blur((colour[..., 0] - colour[..., 2]) / colour.sum(axis=2), (3, 3))
    y, x = np.indices(grey.shape)
    across, down = np.abs(x - box.x) / box.size, (y - box.y) / box.size
    skin, beside = np.hypot(across, down) < 0.2, (across > 0.7) & (across < 1) & (down < -0.3)
    wall = redness < (np.median(redness[skin]) + np.median(redness[beside])) / 2
    wall &= (grey > 0.6 * np.median(grey[beside])) & ~skin
    speck = np.ones((round(box.size / 10),) * 2, np.uint8)
    mask = cv2.morphologyEx(wall.view(np.uint8), cv2.MORPH_OPEN, speck)
    mask = cv2.blur(cv2.dilate(mask, speck[::2, ::2]).astype(np.float32), (3, 3))
    return (grey * (1 - mask) + mask * shade * np.median(grey[skin])).astype(np.uint8)


def labelled_heads(outside: Path) -> tuple[list[np.ndarray], np.ndarray]:
    """Each real head's box and its yaw: as it is, in a disturbed copy, and both in a mirror."""
    rng, finder = np.random.default_rng(0), HeadFinder()
    table = sources.faces(outside)
    pictures, yaw = [], []
    for face, image, found in sources.studied(table[table["set"].isin(SETS)], finder):
        grey = to_grey(image)
        head = finder.study(grey, found.place, CLOSE_UPS)
        nose = head.rotation[:, 2]
        if abs(np.degrees(np.arcsin(nose[1]))) > STEEPEST or abs(yaw_of(nose)) > 100:
            continue
        displaced = Box(*rng.normal(head.box, SHIFT * head.box.size))
        copy = grey
        if face.set != "fairface" and rng.random() < DARK_WALLS:
            copy = with_wall(image, head.box, rng.random())
        lean, lamp = rng.normal(0, [LEAN, LAMP])
        lit = crop(copy, displaced, PIXELS, lean) * np.exp(np.linspace(-lamp, lamp, PIXELS))
        leant = Rotation.from_euler("z", -lean, degrees=True).apply(nose)
        for picture, angle in (
            (crop(grey, head.box, PIXELS), yaw_of(nose)),
            (lit.clip(0, 255).astype(np.uint8), yaw_of(leant)),
        ):
            pictures += [picture, picture[:, ::-1].copy()]
            yaw += [angle, -angle]
    return pictures, np.array(yaw)


def fitted(model: YawModel, pictures: list[np.ndarray], yaw: np.ndarray) -> YawModel:
    """The model fitted to pictures that each hold just a head's box."""
    boxes = [Box(PIXELS / 2, PIXELS / 2, PIXELS)] * len(pictures)
    model = model.fit(model.samples(pictures, boxes), yaw)
    kept = np.random.default_rng(0).permutation(len(yaw))[:EXAMPLES]
    return model.fit_regressor(model.train_responses[kept], yaw[kept])


def main(outside: Path) -> None:
    real = labelled_heads(outside)
    replace(fitted(GREY, *real), R=PUBLISHED_R).save(MODELS / "real-templates.npz")
    fitted(WHITENED, *real).tuned(**FILTERS).save(MODELS / "gradient-templates.npz")

    (MODELS / "ladder").mkdir(exist_ok=True)
    GREY.fit_views(datasets.views()).save(MODELS / "ladder/rendered.npz")
    fitted(GRADIENTS, *real).save(MODELS / "ladder/gradients.npz")
    fitted(NINE, *real).save(MODELS / "ladder/nine.npz")


if __name__ == "__main__":
    main(Path(os.environ["WORKBENCH_DATA"]))
