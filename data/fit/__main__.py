"""Fit every shipped model from nothing: `python -m data.fit`, with WORKBENCH_DATA set."""

import argparse
import os
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from data.fit import real_templates, recogniser
from data.fit.stages import FIRST, SECOND, Fit, one_thread
from workbench import datasets
from workbench.yaw.model import YawModel

DATA = Path(__file__).parents[1]
MODELS = DATA / "models"


def fit_networks(fit: Fit, helper: ProcessPoolExecutor) -> None:
    """This process trains the shipped inspector, which takes longest. The helper does the rest."""
    jobs = [helper.submit(fit.render_portraits, FIRST)]
    fit.render_figures(FIRST)
    fit.draw_backgrounds()
    finish(jobs)

    jobs = [
        helper.submit(fit.learn_from_renders, "scanner", 10_000),
        helper.submit(fit.render_portraits, SECOND),
        helper.submit(fit.render_figures, SECOND),
        helper.submit(fit.render_fairface),
    ]
    fit.learn_from_renders("inspector", 12_000)
    finish(jobs)
    fit.label()

    jobs = [helper.submit(fit.learn_from_everyone, "scanner", 16_000, [0, 1], MODELS)]
    for half in (0, 1):  # the folds are only for measuring, so they get fewer steps
        folder = DATA / "folds" / str(half)
        jobs += [
            helper.submit(fit.learn_from_everyone, "scanner", 1500, [half], folder),
            helper.submit(fit.learn_from_everyone, "inspector", 3000, [half], folder),
        ]
    fit.learn_from_everyone("inspector", 25_000, [0, 1], MODELS)
    finish(jobs)


def finish(jobs: list[Future]) -> None:
    """Wait for the helper, and raise what it raised."""
    for job in jobs:
        job.result()


def main() -> None:
    parser = argparse.ArgumentParser(description="Replaces data/models and data/folds.")
    parser.add_argument("--size", type=float, default=1, help="0.04 makes a quick, poor trial")
    size = parser.parse_args().size
    outside = Path(os.environ["WORKBENCH_DATA"])
    os.environ["LP_NUM_THREADS"] = "0"  # Mesa's renderer
    one_thread()

    YawModel().fit_views(datasets.views()).save(MODELS / "templates.npz")
    helper = ProcessPoolExecutor(1, get_context("spawn"), one_thread)
    with TemporaryDirectory() as work, helper:
        fit_networks(Fit(Path(work), outside, size), helper)
    real_templates.main(outside)
    recogniser.main(outside, size)


if __name__ == "__main__":
    main()
