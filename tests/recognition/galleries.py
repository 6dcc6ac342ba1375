"""Made-up faces, and a look inside a gallery's file."""

import sqlite3
from contextlib import closing

import numpy as np

from workbench.rotation.matching import Faces


def noise(seed, count=3):
    crops = np.random.default_rng(seed).integers(0, 256, (count, 112, 112, 3), np.uint8)
    return Faces(np.linspace(0, 60, count), crops, np.arange(count))


def column(path, name):
    with closing(sqlite3.connect(path)) as database:
        return [row[0] for row in database.execute(f"SELECT {name} FROM views ORDER BY id")]


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
