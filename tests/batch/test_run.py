import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import psutil
import pytest
from distributed import LocalCluster

from tests.media.videos import moving, repeat, save
from workbench.batch import workers
from workbench.batch.run import track_many
from workbench.cli import main
from workbench.tracking import default_model

LENGTHS = {"a/turn.mp4": 3, "b/turn.mp4": 4, "b/TURN.mov": 5, "b/other.mp4": 6}


@pytest.fixture
def videos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, length in LENGTHS.items():
        Path(name).parent.mkdir(exist_ok=True)
        save(name, moving(length))
    return list(LENGTHS)


def run(sources, folder="out", **settings):
    with ThreadPoolExecutor(1) as executor:
        return track_many(sources, folder, executor=executor, **settings)


def statuses(sources, **settings):
    return [outcome.status for outcome in run(sources, **settings)]


def test_a_bad_file_stops_nothing_and_is_listed_last(videos, capsys):
    Path("bad.mp4").write_text("not a video")
    assert main(["track", "bad.mp4", *videos, "-o", "out", "--workers", "2"]) == 1
    *_, summary, failure = capsys.readouterr().err.splitlines()
    assert "4 tracked, 0 already finished, 1 failed" in summary and "bad.mp4: not a" in failure
    rows = {path.name: len(pd.read_csv(path)) for path in Path("out").glob("*.csv")}
    assert rows == {"a-turn.mp4.csv": 3, "b-turn.mp4.csv": 4, "b-TURN.mov.csv": 5, "other.csv": 6}


def test_only_what_changed_is_done_again(videos):
    outputs = [outcome.output for outcome in run(videos)]
    assert statuses(videos) == ["kept"] * 4
    save(videos[0], moving(7))
    outputs[1].write_text("frame,time_s\n")
    outputs[2].unlink()
    assert statuses(videos) == ["tracked"] * 3 + ["kept"]
    assert [len(pd.read_csv(path)) for path in outputs] == [7, 4, 5, 6]


def test_other_settings_are_never_taken_for_finished(videos):
    for settings in ({}, {"point": (9, 9)}, {"method": "templates"}, {}):
        assert statuses(videos[:1], **settings) == ["tracked"]
    for zero in (0, 5):
        default_model().tuned(zero=zero).save("own.npz")
        assert statuses(videos[:1], model="own.npz") == ["tracked"]
    assert statuses(videos[:1], model="own.npz") == ["kept"]


def test_no_other_inputs_result_and_no_file_of_the_users_is_overwritten(videos):
    Path("b/other.csv").write_text("my labels")
    first, second, third = (run([video], "b")[0].output for video in (*videos[:2], videos[3]))
    assert [len(pd.read_csv(path)) for path in (first, second, third)] == [3, 4, 6]
    assert Path("b/other.csv").read_text() == "my labels"
    assert [outcome.output for outcome in run(videos[:2], "b")] == [first, second]


def crash_on_turn(source, **settings):
    return os._exit(1) if source == "turn" else workers.Result(source)


def test_a_crashed_worker_fails_only_its_own_file(monkeypatch):
    monkeypatch.setattr(workers, "track_one", crash_on_turn)
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    results = dict(workers.run_here(["turn", "a"], {}, 1))
    assert results["a"].csv == "a"
    assert "crashed" in results["turn"].error


def test_a_killed_batch_leaves_no_workers_and_resumes(videos):
    repeat(videos[3], "long.mp4", 3000)
    with Path(shutil.copy(videos[0], "first.mp4")).open("ab") as file:
        file.write(bytes(Path("long.mp4").stat().st_size))  # The largest file goes first.
    command = [sys.executable, "-m", "workbench", "track", "first.mp4", "long.mp4", "-o", "out"]
    with subprocess.Popen([*command, "--workers", "1"], stderr=subprocess.DEVNULL) as batch:
        while not Path("out/first.csv").exists():
            assert batch.poll() is None
            time.sleep(0.01)
        children = psutil.Process(batch.pid).children()
        batch.kill()
    _, left = psutil.wait_procs(children, timeout=3)
    assert children and all(child.status() == psutil.STATUS_ZOMBIE for child in left)
    assert not Path("out/long.csv").exists()
    assert statuses(["first.mp4", videos[0]]) == ["kept", "tracked"]


def test_a_dask_cluster_gives_the_same_files(videos):
    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster:
        address = cluster.scheduler_address
        assert main(["track", *videos, "gone.mp4", "-o", "dask", "--scheduler", address]) == 1
    for outcome in run(videos):
        assert (Path("dask") / outcome.output.name).read_text() == outcome.output.read_text()
