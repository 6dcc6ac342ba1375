"""Measure the bundled takes' angles and boxes, and store them: `python -m data.fit.takes`."""

import pandas as pd

from workbench import datasets
from workbench.evaluation.takes import METHODS, measure_take
from workbench.media.output import csv_text
from workbench.media.resources import shipped


def measure_bundled() -> pd.DataFrame:
    """What data/bundled/faces.csv holds, measured afresh."""
    models = {name: method.model for name, method in METHODS.items()}
    names = datasets.names("takes") + datasets.names("strangers")
    tables = {name: measure_take(datasets.load(name).clip, models) for name in names}
    return pd.concat(tables, names=["name"]).reset_index("name").reset_index(drop=True)


if __name__ == "__main__":
    (shipped("data/bundled") / "faces.csv").write_bytes(csv_text(measure_bundled()).encode())
