"""The papers' two ways of cutting a head out of a picture."""

from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from workbench.media.clips import Source, open_clip
from workbench.panels.base import Panel
from workbench.panels.controls import slider
from workbench.plots.pictures import as_picture, corners, outline
from workbench.plots.style import BLUE, GREY, RED, Sheet
from workbench.plots.yaw import degrees, legend
from workbench.rotation import bluescreen
from workbench.yaw import edges
from workbench.yaw.filtering import FrameModel


class EdgeCropper(Panel):
    """Paper A's crop of each picture of a clip, and the yaw that `model` reads from it.

    Pressing on the picture puts a dark spot there, as a nail or a light switch would be.
    """

    height = 2.1

    def __init__(self, source: Source, model: FrameModel, picture: int = 0) -> None:
        self.clip, self.model = open_clip(source), model
        self.spot: tuple[float, float] | None = None
        super().__init__(
            picture=slider("picture", picture, 0, len(self.clip) - 1),
            factor=slider("threshold ÷ automatic", 1.0, 0.05, 4.0, step=0.05),
            clean=self.button("Remove the spot", lambda: self.mark(None)),
        )

    def mark(self, spot: tuple[float, float] | None) -> None:
        """Put the spot at (x, y) in pixels, or take it away."""
        self.spot = spot
        self.set()

    def build(self, figure: Sheet) -> None:
        image = self.clip[0]
        axes = figure.subplots(1, 4, width_ratios=[*[image.shape[1] / image.shape[0]] * 3, 1])
        titles = "Picture: click or drag", "Edge strength", "Edges over the threshold", "Sample"
        self.pictures = [
            self.picture(ax, image if ax is not axes[3] else image[:1, :1], title)
            for ax, title in zip(axes, titles, strict=True)
        ]
        self.boxes = [self.moving(outline(ax)) for ax in axes[[0, 2]]]
        self.clickable(axes[0], lambda x, y: self.mark((x, y)))

    def update(self) -> str:
        image = self.clip[self["picture"]].copy()
        if self.spot:
            centre = round(self.spot[0]), round(self.spot[1])
            cv2.circle(image, centre, max(2, len(image) // 60), (40, 40, 40), cv2.FILLED)
        strength = edges.edge_strength(image)
        strong = strength > self["factor"] * edges.edge_threshold(strength)
        box = edges.square_about(strong)
        model = self.model
        sample = model.samples([image], [box])[0] if box else np.full((1, 1), np.nan)
        shown = image, strength * (255 / max(strength.max(), 1)), strong, as_picture(sample)
        for picture, pixels in zip(self.pictures, shown, strict=True):
            picture.image = pixels
        for line in self.boxes:
            line.set_data(corners(box))
        if box is None:
            return "no edge is over the threshold, so there is no box"
        yaw = model.read(model.respond(np.array([sample]))).item()
        read = "none, as it is like no template" if np.isnan(yaw) else degrees(yaw, 1)
        return f"box {box.size:.0f} pixels wide  ·  yaw read from the sample: {read}"


class BlueScreen(Panel):
    """Paper B's background removal on each frame of a clip, with the histogram that it cuts."""

    height = 2.2

    def __init__(self, source: Source) -> None:
        self.clip = open_clip(source)
        if not bluescreen.has_blue_screen(self.clip[0]):
            self.warnings = (
                f"{self.clip.name}: no blue screen is in view, so what is kept is not the person; "
                "film before a blue cloth that fills the top corners",
            )
        self.bins = np.linspace(0, 1, 129)
        self.look = lru_cache(1)(self._look)
        super().__init__(
            frame=slider("frame", 0, 0, len(self.clip) - 1),
            deviations=slider("deviations k", bluescreen.DEVIATIONS, 0.0, 40.0, step=0.5),
        )

    def _look(self, number: int) -> tuple[np.ndarray, ...]:
        frame = self.clip[number]
        blue = bluescreen.normalised_blue(frame)
        counts = cv2.calcHist([blue], [0], None, [len(self.bins) - 1], [0, 1]).ravel()
        return frame, blue, counts / blue.size, np.array(bluescreen.screen_statistics(blue))

    def build(self, figure: Sheet) -> None:
        parts: Any = figure.subfigures(1, 3)
        left, middle, right = (part.subplots() for part in parts)
        self.frame = self.picture(left, self.clip[0], "Frame")
        self.kept = self.picture(right, self.clip[0], "What is kept")
        self.histogram = self.line(middle, color=GREY, drawstyle="steps-mid")
        self.mean = self.moving(middle.axvline(0, color=BLUE, linestyle=":", label="μ"))
        self.cut = self.moving(middle.axvline(0, color=RED, label="μ − kσ"))
        middle.set(title="Histogram", xlabel="normalised blue b", ylabel="share of pixels")
        middle.set(xlim=(0, 0.9), yscale="log", ylim=(1e-5, 1))
        middle.set_yticks([1e-4, 1e-2, 1], ["0.01%", "1%", "100%"])
        middle.minorticks_off()
        legend(middle)

    def update(self) -> str:
        frame, blue, shares, (mean, deviation) = self.look(self["frame"])
        cut = mean - self["deviations"] * deviation
        person = blue <= cut
        self.frame.image = frame
        self.kept.image = cv2.copyTo(frame, person.view(np.uint8), np.full_like(frame, 235))
        self.histogram.set_data((self.bins[1:] + self.bins[:-1]) / 2, np.maximum(shares, 1e-6))
        self.mean.set_xdata([mean] * 2)
        self.cut.set_xdata([cut] * 2)
        return (
            f"the screen: μ = {mean:.3f}, σ = {deviation:.3f}  ·  cut at b = {cut:.3f}  ·  "
            f"{person.mean():.1%} of the pixels kept"
        )
