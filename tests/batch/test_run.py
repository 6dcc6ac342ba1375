import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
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

LOCAL = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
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


def test_only_what_is_missing_is_done_again(videos):
    outputs = [outcome.output for outcome in run(videos)]
    assert statuses(videos) == ["kept"] * 4
    outputs[2].unlink()
    assert statuses(videos) == ["kept", "kept", "tracked", "kept"]
    assert [len(pd.read_csv(path)) for path in outputs] == [3, 4, 5, 6]


def test_another_part_is_tracked_again(videos):
    run(videos[3:])
    (part,) = run(videos[3:], start=0.08, end=0.16)
    assert pd.read_csv(part.output).frame.tolist() == [2, 3]
    assert statuses(videos[3:], start=0.08, end=0.16) == ["kept"]
    assert statuses(videos[3:], start=0.08) == statuses(videos[3:]) == ["tracked"]


def test_an_edited_csv_is_kept_whatever_changes(videos):
    (first,) = run(videos[:1])
    first.output.write_text("my notes")
    (same,) = run(videos[:1])
    assert (same.status, same.output) == ("kept", first.output) and "edited" in same.notes[-1]
    (other,) = run(videos[:1], method="templates")
    assert len(pd.read_csv(other.output)) == 3 and "turn.csv was edited" in other.notes[-1]
    assert run(videos[:1], method="templates")[0][1:3] == (other.output, "kept")
    assert first.output.read_text() == "my notes" and len(list(Path("out").glob("*.csv"))) == 2


def test_the_results_of_earlier_recordings_at_one_path_are_kept(videos):
    run(videos[:1])
    for length in (7, 8):
        save(videos[0], moving(length))
        assert "earlier recording" in run(videos[:1])[0].notes[-1]
    assert statuses(videos[:1]) == ["kept"]
    assert statuses(videos[:1], method="templates") == ["tracked"]
    rows = {path.name: len(pd.read_csv(path)) for path in Path("out").glob("*.csv")}
    assert rows == {"turn.csv": 3, "a-turn.mp4.csv": 7, "a-turn.mp4-2.csv": 8}


@pytest.mark.parametrize("step", [".json", ".csv"])
def test_an_interrupted_save_is_never_taken_for_finished(videos, monkeypatch, step):
    def replace(scratch, target):
        if target.suffix == step:
            raise KeyboardInterrupt
        os.replace(scratch, target)  # noqa: PTH105

    run(videos[:1])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", replace)
        run(videos[:1], method="templates")
    assert run(videos[:1], method="templates")[0][1:3] == (Path("out/turn.csv"), "tracked")


@pytest.mark.filterwarnings("ignore:.*stops short")
def test_a_broken_recording_has_its_rows_and_fails_every_time(videos):
    whole = save(Path("whole.mkv"), moving(40), options={"bf": "0"}).read_bytes()
    Path("stopped.mkv").write_bytes(whole[: len(whole) * 3 // 4])
    for _ in range(2):
        (outcome,) = run(["stopped.mkv"])
        assert outcome.status == "failed" and "stops short" in " ".join(outcome.notes)
        assert 10 < len(pd.read_csv("out/stopped.csv")) < 40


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


@contextmanager
def half_done(videos, *options):
    """A batch that has finished its first file, and is at work on a long one."""
    repeat(videos[3], "long.mp4", 10000)
    with Path(shutil.copy(videos[0], "first.mp4")).open("ab") as file:
        file.write(bytes(Path("long.mp4").stat().st_size))  # The largest file goes first.
    command = [sys.executable, "-m", "workbench", "track", "first.mp4", "long.mp4", *videos]
    how = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen([*command, "-o", "out", *options], **how) as batch:
        try:
            while not Path("out/first.csv").exists():
                assert batch.poll() is None
                time.sleep(0.01)
            yield batch
        finally:
            batch.kill()
    assert not Path("out/long.csv").exists()
    assert statuses(["first.mp4"]) == ["kept"]


def assert_ended(processes):
    _, left = psutil.wait_procs(processes, timeout=3)
    assert processes and all(process.status() == psutil.STATUS_ZOMBIE for process in left)


def test_a_killed_batch_leaves_no_workers_and_resumes(videos):
    with half_done(videos, "--workers", "1") as batch:
        children = psutil.Process(batch.pid).children()
    assert_ended(children)


@pytest.mark.skipif(os.name == "nt", reason="sends a Unix signal")
def test_ctrl_c_ends_a_batch_with_one_line(videos):
    with half_done(videos, "--workers", "1") as batch:
        children = psutil.Process(batch.pid).children()
        os.killpg(batch.pid, signal.SIGINT)
        _, said = batch.communicate(timeout=60)
    assert batch.returncode == 130 and said.endswith("workbench: interrupted\n")
    assert "Traceback" not in said and "Warning" not in said
    assert_ended(children)


def test_a_lost_scheduler_fails_the_rest_without_a_traceback(videos):
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, **LOCAL) as cluster,
        half_done(videos, "--scheduler", cluster.scheduler_address) as batch,
    ):
        cluster.close()
        _, said = batch.communicate(timeout=60)
    assert batch.returncode == 1 and "long.mp4: the cluster was lost" in said
    assert "Traceback" not in said


def test_a_dask_cluster_gives_the_same_files(videos):
    with LocalCluster(n_workers=1, threads_per_worker=2, **LOCAL) as cluster:
        address = cluster.scheduler_address
        assert main(["track", *videos, "gone.mp4", "-o", "dask", "--scheduler", address]) == 1
    for outcome in run(videos):
        assert (Path("dask") / outcome.output.name).read_text() == outcome.output.read_text()
