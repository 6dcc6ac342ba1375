"""Fit every shipped model from nothing: `python -m data.fit`, with WORKBENCH_DATA set."""

import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from data.fit import stages
from workbench.evaluation.yaw import paper_model

DATA = Path(__file__).parents[1]
# Each folder of models, and the people of Pointing'04 that it sees. The folds are for measuring.
PEOPLE = {"models": range(1, 16), "folds/0": range(2, 16, 2), "folds/1": range(1, 16, 2)}


def main() -> None:
    outside = Path(os.environ["WORKBENCH_DATA"])
    paper_model().save(DATA / "models" / "templates.npz")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", LP_NUM_THREADS="0")
    pool = ProcessPoolExecutor(3, get_context("spawn"), cv2.setNumThreads, (1,))
    with TemporaryDirectory() as folder, pool:
        work = Path(folder)
        add_real_people = partial(stages.add_real_people, work, outside)
        for together in (
            [partial(stages.render, work, outside, seed) for seed in stages.SEEDS],
            [partial(stages.fit_inspector, work), partial(stages.fit_scanner, work)],
            [partial(add_real_people, people, DATA / name) for name, people in PEOPLE.items()],
        ):
            for job in [pool.submit(step) for step in together]:
                job.result()
    for module in ("data.fit.recogniser", "workbench.evaluation.takes"):  # both use the tracker
        subprocess.run([sys.executable, "-m", module], check=True)


if __name__ == "__main__":
    main()
