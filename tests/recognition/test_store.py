import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.recognition.galleries import column, noise, run_sql
from workbench.errors import InputError
from workbench.gallery import Gallery

TESTS = Path(__file__).parents[1]
COMPOSED, DECOMPOSED = "Zo\u00eb 王", "Zoe\u0308 王"
WRITER = """
import os, sys
from tests.recognition.galleries import noise
import workbench.gallery as module
gallery, name = module.Gallery(sys.argv[1]), sys.argv[2]
if name == "killed":  # so late that SQLite has begun to write the views into the file
    module._describe = lambda *_: bytes(2000)
    module._change_network = lambda *_: os._exit(9)
    gallery.enroll(name, noise(0, 400))
for seed in range(5):
    gallery.enroll(name, noise(seed))
"""


def writer(path, name):
    return subprocess.Popen([sys.executable, "-c", WRITER, path, name], cwd=TESTS.parent)


def traces(path, blobs):
    """Whether any piece of the blobs is in the gallery's folder. JPEG headers are all alike."""
    left = b"".join(file.read_bytes() for file in path.parent.iterdir())
    starts = [(blob, range(700, len(blob) - 24, 400) or [0]) for blob in blobs]
    return any(blob[n : n + 24] in left for blob, places in starts for n in places)


@pytest.fixture
def path(tmp_path):
    Gallery(tmp_path / "a ?#%.db").enroll("first", noise(0))
    return tmp_path / "a ?#%.db"


@pytest.fixture
def released(tmp_path):
    """A gallery of format 1 that holds two spellings of one name."""
    path = shutil.copyfile(TESTS / "released/gallery-1.db", tmp_path / "old.db")
    run_sql(path, f"UPDATE views SET name = '{DECOMPOSED}' WHERE name = '{COMPOSED}' AND id % 2")
    return path


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")
def test_only_the_owner_can_read_it_even_if_an_empty_file_was_there(path, tmp_path):
    (tmp_path / "empty").touch(0o644)
    gallery = Gallery(tmp_path / "empty")
    assert gallery.names == [] and gallery.path.stat().st_size == 0
    gallery.enroll("a", noise(1))
    assert {file.stat().st_mode & 0o777 for file in tmp_path.iterdir()} == {0o600}


def test_a_shared_drive_needs_no_uri_and_may_refuse_a_change_of_mode(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    # On Windows, this is the URI of \\server\share\people.db. SQLite refuses its authority.
    monkeypatch.setattr(Path, "as_uri", lambda _: "file://server/share/people.db")
    monkeypatch.setattr(Path, "chmod", refuse)
    Gallery(tmp_path / "people.db").enroll("a", noise(1))
    assert Gallery(tmp_path / "people.db").names == ["a"]


def test_a_gallery_sees_what_another_has_written(path):
    mine = Gallery(path)
    Gallery(path).enroll("second", noise(1))
    assert mine.names == ["first", "second"]
    Gallery(path).forget("first")
    assert mine.names == ["second"]


@pytest.mark.parametrize("which", ["path", "released"])
def test_a_killed_writer_leaves_the_gallery_as_it_was(which, request):
    path = request.getfixturevalue(which)
    before, names = path.read_bytes(), Gallery(path).names
    assert writer(path, "killed").wait() == 9
    assert path.stat().st_size > len(before)
    assert Gallery(path).names == names
    assert path.read_bytes() == before


def test_a_killed_first_enrollment_does_not_spoil_the_next(tmp_path):
    assert writer(tmp_path / "new.db", "killed").wait() == 9
    assert Gallery(tmp_path / "new.db").enroll("a", noise(1)) == 3


def test_processes_and_threads_that_write_at_once_lose_nothing(tmp_path):
    path = tmp_path / "new.db"
    writers = [writer(path, name) for name in "abc"]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda name: Gallery(path).enroll(name, noise(1, 15)), "def"))
    assert [each.wait() for each in writers] == [0, 0, 0]
    assert sorted(column(path, "name")) == sorted("abcdef" * 15)


def test_forgetting_leaves_no_bytes_behind(path):
    for seed, name in enumerate(["secret person", "b", "secret person", "c"], 1):
        Gallery(path).enroll(name, noise(seed, 10))
    blobs = column(path, "crop")[3:13] + column(path, "descriptor")[3:13]
    assert all(traces(path, [blob]) for blob in blobs[:10]) and traces(path, blobs[10:])
    Gallery(path).forget("secret person")
    assert not traces(path, blobs) and b"secret" not in path.read_bytes()
    assert Gallery(path).names == ["b", "c", "first"]


def test_undo_removes_the_views_that_this_object_last_added_and_no_others(path):
    gallery = Gallery(path)
    assert gallery.enroll("first", noise(0, 5)) == 2  # three of them were there already
    Gallery(path).enroll("first", noise(1))
    with pytest.raises(InputError):
        gallery.enroll(" ", noise(2))
    crops, descriptors = column(path, "crop"), column(path, "descriptor")
    assert gallery.undo() == "first"
    assert column(path, "crop") == crops[:3] + crops[5:]
    assert not traces(path, crops[3:5] + descriptors[3:5])
    with pytest.raises(InputError, match="nothing to undo"):
        gallery.undo()


def test_undoing_a_newcomer_removes_their_name_and_undoing_a_repeat_removes_nothing(path):
    gallery = Gallery(path)
    gallery.enroll("secret person", noise(0))
    assert gallery.undo() == "secret person" and b"secret" not in path.read_bytes()
    gallery.enroll("first", noise(0))
    with pytest.raises(InputError, match="nothing to undo"):
        gallery.undo()
    assert column(path, "name") == ["first"] * 3


def test_undo_takes_back_an_enrollment_that_was_made_twice_and_nothing_after_forget(path):
    gallery = Gallery(path)
    before = gallery.names
    for _ in range(2):
        gallery.enroll("new", noise(5))
    assert gallery.undo() == "new" and gallery.names == before
    gallery.enroll("new", noise(5))
    gallery.forget("first")
    with pytest.raises(InputError, match="nothing to undo"):
        gallery.undo()
    assert "new" in gallery.names


def test_two_spellings_of_a_name_are_one_person(path):
    gallery = Gallery(path)
    gallery.enroll(DECOMPOSED, noise(1))
    assert gallery.enroll(COMPOSED, noise(1)) == 0
    assert gallery.names == [COMPOSED, "first"]
    gallery.forget(DECOMPOSED)
    assert gallery.names == ["first"]


def test_format_1_is_read_as_it_is_and_its_spellings_are_one_person(released):
    before, gallery = released.read_bytes(), Gallery(released)
    assert gallery.names == [COMPOSED, "b01", "b02"]
    with pytest.raises(InputError, match="nobody is enrolled"):
        gallery.forget("b03")
    assert released.read_bytes() == before
    gallery.forget(COMPOSED)
    assert set(column(released, "name")) == {"b01", "b02"}


def test_format_1_keeps_every_view_when_it_is_brought_up_to_date(released):
    crops, yaw = column(released, "crop"), column(released, "yaw")
    Gallery(released).enroll("new", noise(0))
    assert (column(released, "crop")[:-3], column(released, "yaw")[:-3]) == (crops, yaw)
    assert set(column(released, "name")) == {COMPOSED, "b01", "b02", "new"}
    with pytest.raises(sqlite3.OperationalError):
        column(released, "checksum")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda p: p.write_text("name,yaw\n"), "not a gallery"),
        (lambda p: p.write_text("x"), "not a gallery"),
        (lambda p: (p.unlink(), run_sql(p, "CREATE TABLE views (a)")), "not a gallery"),
        (lambda p: run_sql(p, "PRAGMA user_version = 4"), "newer release"),
        (lambda p: run_sql(p, "DROP TABLE views"), "damaged"),
        (lambda p: p.write_bytes(p.read_bytes()[:10000]), "damaged"),
    ],
)
def test_a_wrong_file_is_refused_and_left_alone(path, spoil, message):
    gallery = Gallery(path)
    spoil(path)
    before = path.read_bytes()
    actions = (
        lambda: Gallery(path),
        lambda: gallery.enroll("a", noise(1)),
        lambda: gallery.forget("first"),
    )
    for action in actions:
        with pytest.raises(InputError, match=message):
            action()
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


@pytest.mark.parametrize(
    "change",
    [
        "name = CAST(x'ff' AS TEXT)",
        "name = x'00'",
        "yaw = 'left'",
        "descriptor = x'00'",
        "recogniser = 'old', crop = x'00'",
        "recogniser = 'old', crop = x''",
    ],
)
def test_a_view_that_cannot_be_read_is_damage(path, change):
    run_sql(path, f"UPDATE views SET {change} WHERE id = 2")
    with pytest.raises(InputError, match="damaged"):
        Gallery(path).identify(noise(0))


def test_wrong_paths_and_names_are_explained(path, tmp_path):
    with pytest.raises(InputError, match="no such gallery"):
        Gallery(tmp_path / "missing.db").forget("a")
    with pytest.raises(InputError, match="make its folder"):
        Gallery(tmp_path / "missing/a.db").enroll("a", noise(0))
    with pytest.raises(InputError, match="not a gallery"):
        Gallery(tmp_path)
    with pytest.raises(InputError, match="nobody is enrolled as '%'"):
        Gallery(path).forget("%")
    assert list(tmp_path.iterdir()) == [path]
