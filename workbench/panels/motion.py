"""The two ideas under paper B, each alone: following one patch, and factorizing a toy head."""

from collections.abc import Callable, Mapping
from functools import lru_cache

import cv2
import numpy as np

from workbench.evaluation.rotation import RADIUS, film, toy_head
from workbench.media.clips import Source, open_clip
from workbench.panels.base import Panel
from workbench.panels.controls import choice, slider, steps
from workbench.plots import rotation as plot
from workbench.plots.pictures import Picture, corners, outline
from workbench.plots.style import BLUE, GREY, RED, Sheet
from workbench.plots.yaw import TRUTH
from workbench.rotation.depth import Body
from workbench.rotation.factorization import measurement_matrix, orthographic, plane_angle
from workbench.yaw.boxes import to_grey

SEARCH = 16  # pixels each way, on the map of mismatches
STEPS = 10
FRAMES = 30  # in the toy head's turn
DISTANCES = [("very far", np.inf), *((f"{metres} m", metres) for metres in (5, 2, 1, 0.7, 0.5))]


class PatchFollower(Panel):
    """One patch of a frame, and the search for it in a later frame. The picture takes clicks.

    `follow(before, after, point, radius, steps)` takes two grey frames and returns its guesses
    (steps + 1, 2) of the shift. `places` names some points (x, y) to begin with.
    """

    height = 2.5

    def __init__(
        self, source: Source, follow: Callable, places: Mapping[str, tuple], frame: int = 0
    ) -> None:
        self.clip, self.follow, self.first = open_clip(source), follow, frame
        self.grey = lru_cache(None)(lambda number: to_grey(self.clip[number]).astype(np.float32))
        place = choice("patch", places.items())
        self.picked = place.value
        super().__init__(
            place=place,
            later=slider("frames later", 2, 1, min(15, len(self.clip) - 1 - frame)),
            radius=slider("radius", 7, 2, 20),
            step=slider("steps", STEPS, 0, STEPS),
        )

    def pick(self, x: float, y: float) -> None:
        self.picked = round(x), round(y)
        self.set(place=None)

    @property
    def point(self) -> tuple:
        """The patch's centre: the menu's place or, after a click, the click's."""
        return self["place"] or self.picked

    def build(self, figure: Sheet) -> None:
        seen, old, new, chart = figure.subplots(1, 4, width_ratios=[2.9, 1.1, 1.1, 1.9])
        Picture(seen, self.clip[self.first], "The frame: click or drag")
        self.box = self.moving(outline(seen, linewidth=1.2))
        self.clickable(seen, self.pick)
        blank = np.zeros((2 * SEARCH + 1,) * 2)
        self.old = self.picture(old, blank, "The patch")
        self.new = self.picture(new, blank, "At the guess")
        self.map = self.picture(chart, blank, "Mismatch: dark is low")
        self.moving(chart.plot(SEARCH + 0.5, SEARCH + 0.5, "+", color="white", markersize=9)[0])
        self.path = self.line(chart, ".-", color=RED, linewidth=1)
        self.guess = self.line(chart, "o", color=RED, markeredgecolor="white")

    def update(self) -> str:
        before, after = self.grey(self.first), self.grey(self.first + self["later"])
        point, side = np.array(self.point, float), 2 * self["radius"] + 1
        self.shifts = self.follow(before, after, point, self["radius"], self["step"])
        u, v = shift = self.shifts[-1]

        old = cv2.getRectSubPix(before, (side, side), point.tolist())
        new = cv2.getRectSubPix(after, (side, side), (point + shift).tolist())
        around = cv2.getRectSubPix(after, (side + 2 * SEARCH,) * 2, point.tolist())
        mismatches = np.sqrt(cv2.matchTemplate(around, old, cv2.TM_SQDIFF).clip(0)) / side
        self.mismatch = np.sqrt(np.mean((new - old) ** 2))

        self.box.set_data(corners((*point + 0.5, side)))
        self.old.image, self.new.image = old, new
        self.map.image = 255 * mismatches / max(mismatches.max(), 20)
        self.path.set_data(self.shifts.T + SEARCH + 0.5)
        self.guess.set_data(self.shifts[-1:].T + SEARCH + 0.5)
        return (
            f"shift in pixels: u = {u:z.1f}, v = {v:z.1f}  ·  "
            f"the two patches differ by {self.mismatch:.1f} grey levels"
        )


class ToyHead(Panel):
    """The paper's factorization of a toy head whose turn is known. `.read` is its last angle."""

    height = 2.4

    def __init__(self) -> None:
        self.shape = toy_head()
        super().__init__(
            turn=slider("turn (°)", 40, 0, 60),
            noise=slider("noise (pixels)", 0.5, 0.0, 3.0, step=0.1),
            seed=slider("draw of the noise", 0, 0, 20),
            distance=steps("camera", np.inf, DISTANCES),
        )

    def build(self, figure: Sheet) -> None:
        seen, values, above, angle = figure.subplots(1, 4, width_ratios=[1.1, 1, 1.1, 1])
        seen.set(title="What the camera sees", xlabel="x (pixels)", ylabel="y (pixels)")
        seen.set(xlim=(-160, 160), ylim=(160, -160), aspect=1, anchor="N")
        self.trails = self.line(seen, color=GREY, linewidth=0.5)
        self.heads = self.line(seen, ".", color=BLUE, markersize=3)
        self.singular = self.moving(plot.singular_values(values, np.empty(0)))
        self.found = self.moving(plot.shape_from_above(above, 1.2 * RADIUS))
        centred = self.shape - self.shape.mean(axis=0)
        above.plot(centred[:, 0], centred[:, 2], "o", color=GREY, fillstyle="none", mew=0.5)
        angle.set(title="Angle", xlabel="frame", ylabel="turn (°)")
        angle.set(xlim=(0, FRAMES - 1), ylim=(0, 80))
        self.angles = self.line(angle, color=BLUE, label="read")
        self.truth = self.line(angle, **TRUTH)
        angle.legend(loc="upper left")

    def update(self) -> str:
        yaw = np.linspace(0, self["turn"], FRAMES)
        points = film(self.shape, yaw, self["noise"], self["distance"], self["seed"])
        self.trails.set_data(plot.apart(points))
        self.heads.set_data(points[-1].T)
        self.singular.set_data(*plot.shares(np.linalg.svdvals(measurement_matrix(points))))
        self.truth.set_data(range(FRAMES), yaw)

        rotations = orthographic(points)
        if rotations is None:
            self.read = np.nan
            self.found.set_data([], [])
            self.angles.set_data([], [])
            return "no answer: the metric upgrade finds no rigid body that moves like this"
        body = Body.of(points, rotations)
        body = body if body.bulge > 0 else body.mirrored()
        angles = plane_angle(body.rotations)
        self.read = angles[-1]
        self.found.set_data(body.shape[:, 0], body.shape[:, 2])
        self.angles.set_data(range(FRAMES), angles)
        return f"the head turned {self['turn']}°, and the factorization reads {self.read:.1f}°"
