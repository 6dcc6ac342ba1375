import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from workbench.errors import InputError
from workbench.recognition.store import Row, Store

WRITER = """
import os, sys
from workbench.recognition.store import Row, Store
class Fatal(Row):
    checksum = property(lambda row: os._exit(9))
store, name = Store(sys.argv[1]), sys.argv[2]
rows = [Row(name, 0.0, os.urandom(4000), "r", b"d")]
if name == "killed":  # so many that SQLite has begun to write them into the file
    store.add(rows * 1500 + [Fatal(*rows[0])])
for _ in range(15):
    store.add(rows)
"""


def rows(name, count=5):
    random = np.random.default_rng(list(name.encode()))
    return [Row(name, 15.0 * n, random.bytes(3000), "r", random.bytes(900)) for n in range(count)]


def names(path):
    return sorted(row.name for row in Store(path).read().values())


def writer(path, name):
    return subprocess.Popen([sys.executable, "-c", WRITER, path, name])


@pytest.fixture
def path(tmp_path):
    Store(tmp_path / "a ?#%.db").add(rows("first"))
    return tmp_path / "a ?#%.db"


def test_rows_come_back_as_they_went_in(path):
    assert list(Store(path).read().values()) == rows("first")


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")
def test_only_the_owner_can_read_it_even_if_an_empty_file_was_there(path, tmp_path):
    (tmp_path / "empty").touch(0o644)
    Store(tmp_path / "empty").add(rows("a"))
    assert {file.stat().st_mode & 0o777 for file in tmp_path.iterdir()} == {0o600}


def test_a_store_sees_what_another_has_written(path):
    mine = Store(path)
    assert mine.read() is mine.read()
    Store(path).add(rows("second", 1))
    assert len(mine.read()) == 6
    Store(path).remove("first")
    assert list(mine.read().values()) == rows("second", 1)


def test_a_killed_writer_leaves_the_gallery_as_it_was(path):
    before = path.read_bytes()
    assert writer(path, "killed").wait() == 9
    assert path.stat().st_size > len(before)
    assert names(path) == ["first"] * 5
    assert path.read_bytes() == before


def test_processes_and_threads_that_write_at_once_lose_nothing(tmp_path):
    path = tmp_path / "new.db"
    writers = [writer(path, name) for name in "abc"]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda name: Store(path).add(rows(name, 15)), "def"))
    assert [each.wait() for each in writers] == [0, 0, 0]
    assert names(path) == sorted("abcdef" * 15)


def test_removing_leaves_no_bytes_behind(path):
    for name in "secret person", "b", "secret person", "c":
        Store(path).add(rows(name, 20))
    Store(path).remove("secret person")
    left = b"".join(file.read_bytes() for file in path.parent.iterdir())
    assert b"secret" not in left
    for row in rows("secret person", 20):
        assert not any(row.crop[n : n + 16] in left for n in range(0, 2900, 400))
        assert row.descriptor[:16] not in left
    assert set(names(path)) == {"first", "b", "c"}


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def replace_bytes(path, old, new):
    path.write_bytes(path.read_bytes().replace(old, new, 1))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda p: p.write_text("name,yaw\n"), "not a gallery"),
        (lambda p: (p.unlink(), run_sql(p, "CREATE TABLE views (a)")), "not a gallery"),
        (lambda p: run_sql(p, "PRAGMA user_version=2"), "newer release"),
        (lambda p: run_sql(p, "DROP TABLE views"), "damaged"),
        (lambda p: p.write_bytes(p.read_bytes()[:10000]), "damaged"),
        (lambda p: replace_bytes(p, b"first", b"firsT"), "damaged"),
        (lambda p: replace_bytes(p, b"first", b"firs\xff"), "damaged"),
        (lambda p: replace_bytes(p, rows("first")[2].crop[:8], bytes(8)), "damaged"),
    ],
)
def test_a_wrong_file_is_refused_and_left_alone(path, spoil, message):
    spoil(path)
    before, store = path.read_bytes(), Store(path)
    for action in store.read, lambda: store.add(rows("a")), lambda: store.remove("first"):
        with pytest.raises(InputError, match=message):
            action()
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


def test_wrong_paths_and_names_are_explained(path, tmp_path):
    with pytest.raises(InputError, match="no such gallery"):
        Store(tmp_path / "missing.db").read()
    with pytest.raises(InputError, match="make its folder"):
        Store(tmp_path / "missing/a.db").add(rows("a"))
    with pytest.raises(InputError, match="not a gallery"):
        Store(tmp_path).read()
    with pytest.raises(InputError, match="nobody is enrolled as '%'"):
        Store(path).remove("%")
    assert list(tmp_path.iterdir()) == [path]
