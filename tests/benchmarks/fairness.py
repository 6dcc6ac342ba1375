"""Yaw error by skin tone and hair on unseen rendered people. Needs the `render` group."""

import numpy as np
import pandas as pd

import workbench as wb
from data.fit.clutter import scene
from data.render.stream import samples
from tests.benchmarks.table import heading, row

SEED = 900  # fitting uses lower seeds, and no two seeds share a person


def measure(count=14_000):
    rng, rows = np.random.default_rng(SEED), []
    for sample in samples(SEED, count, 192, views=4, tilt=0.5):
        opacity = sample.image[..., 3:] / 255
        image = sample.image[..., :3] * opacity + scene(rng)[..., None] * (1 - opacity)
        image = rng.normal(image, 2).clip(0, 255).astype(np.uint8)
        error = wb.estimate(image).yaw + np.degrees(np.arcsin(sample.rotation[0, 2]))
        if sample.rotation[2, 2] > 0:  # no further than profile
            skin = ("lightest", "light", "dark", "darkest")[min(int(4 * sample.skin), 3)]
            rows.append({"skin": skin, "hair": sample.hair, "error": abs(error)})
    return pd.DataFrame(rows)


if __name__ == "__main__":
    table = measure()
    heading(f"{len(table)} single photos of unseen rendered people")
    for kind in ("skin", "hair"):
        groups = table.groupby(kind).error
        for name, errors in groups:
            row(f"{kind}: {name} ({errors.notna().mean():.1%} answered)", errors.mean(), "°")
        row(f"Worst {kind} over best", groups.mean().max() / groups.mean().min(), "×", 1.5)
