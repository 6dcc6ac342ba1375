import io
import json
import os
import subprocess
import sys
from itertools import islice
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from tests.media.videos import save
from workbench import __version__, datasets
from workbench.cli import main
from workbench.media.clips import open_clip
from workbench.plots.heads import annotated
from workbench.tracking.pipelines import track


@pytest.fixture(scope="module")
def frames():
    return list(islice(datasets.load("room").clip, 8))


@pytest.fixture(autouse=True)
def video(frames, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save(tmp_path / "turn.mp4", frames, options={"preset": "ultrafast"})


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "workbench", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "identify" in done.stdout and "click" in done.stderr and "numpy" not in done.stderr


def test_the_version_is_the_packages(capsys):
    assert main(["--version"]) == 0 and capsys.readouterr().out == f"workbench {__version__}\n"


def test_one_input_goes_to_standard_output_or_a_file(video, capsys):
    assert main(["track", "turn.mp4"]) == main(["track", "t*.mp4", "-o", "a.csv"]) == 0
    text = capsys.readouterr().out
    assert text.startswith("frame,time_s,yaw_deg,yaw_raw_deg,confidence")
    assert text == Path("a.csv").read_text()
    assert pd.read_csv("a.csv").yaw_deg.tolist() == pytest.approx(track(video).yaw, abs=1e-4)


def test_a_copy_of_a_part_shows_its_answers_and_keeps_its_timing(frames, capsys):
    times = [0, 0.1, 0.15, 0.4, 0.45, 0.9, 1.0, 1.1]
    save("uneven.mp4", frames, times=times, options={"preset": "ultrafast"})
    command = ["track", "uneven.mp4", "--video", "copy.mp4"]
    assert main(command) == 0 and len(open_clip("copy.mp4")) == 8
    capsys.readouterr()
    assert main([*command, "--start", "0.15", "--end", "1"]) == 0
    assert pd.read_csv(io.StringIO(capsys.readouterr().out)).frame.tolist() == [2, 3, 4, 5]
    copy = open_clip("copy.mp4")
    assert copy.times == pytest.approx([0, 0.25, 0.3, 0.75], abs=1e-3)
    drawn = annotated(frames[5], track("uneven.mp4", start=0.15, end=1)[3]).astype(int)
    assert np.square(copy[3] - drawn).mean() < np.square(frames[5] - drawn).mean() / 4


def test_events_are_one_table_for_one_video_or_a_batch(frames, capsys):
    source = str(datasets.load("room").source)
    expected = track(source).events()
    assert main(["track", source, "--events", "events.csv"]) == 0 and len(expected)
    pd.testing.assert_frame_equal(pd.read_csv("events.csv"), expected, atol=1e-3, check_dtype=False)

    batch = ["track", source, "turn.mp4", "--all", "-o", "out", "--workers", "1", "--events"]
    assert main([*batch, "out/turn.csv"]) == main([*batch, "again.csv"]) == 0
    assert "2 already finished" in capsys.readouterr().err
    table = pd.read_csv("out/turn.csv")
    assert list(table) == [*expected, "person", "video"] and table.equals(pd.read_csv("again.csv"))
    assert table[table.video == source].kind.tolist() == expected.kind.tolist()
    assert main([*batch, f"out/{Path(source).stem}.csv"]) == 1

    Image.fromarray(frames[0]).save("a.jpg")
    assert main(["track", "a.jpg", "--events", "none.csv"]) == 1
    assert "photos have no events" in capsys.readouterr().err


def test_an_unreadable_photo_keeps_its_row_and_fails_the_command(frames, capsys):
    Path("photos").mkdir()
    Path("photos/1.jpg").write_text("damaged")
    Image.fromarray(frames[0]).save("photos/=2.jpg")
    assert main(["track", "photos"]) == 1
    out, err = capsys.readouterr()
    table = pd.read_csv(io.StringIO(out))
    assert table.file.tolist() == ["1.jpg", "'=2.jpg"] and "1.jpg: damaged" in err
    assert np.isnan(table.yaw_deg).tolist() == [True, False]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("track gone\n.mp4", "gone\\n.mp4: no such file"),
        ("track turn.mp4 -o turn.mp4", "an input"),
        ("track turn.mp4 -o other.mp4", "end it with .csv"),
        ("track turn.mp4 -o a.parquet", "end it with .csv"),
        ("track turn.mp4 --method x", "no method 'x'"),
        ("report turn.mp4 -o a.pdf", "end it with .html"),
        ("track turn.mp4 -o no/a.csv", "cannot write"),
        ("track turn.mp4 turn.mp4", "name a folder"),
        ("track turn.mp4 turn.mp4 -o turn.mp4", "cannot write"),
        ("track turn.mp4 --model turn.mp4", "not a model"),
        ("track turn.mp4 -o out/ --model turn.mp4", "not a model"),
        ("track turn.mp4 --fps 0", "not a frame rate"),
        ("track turn.mp4 --start 2 --end 1", "not after the start"),
        ("track turn.mp4 --start 2 --end 1 -o out/", "not after the start"),
        ("track turn.mp4 --start 9 -o a.csv --video a.mp4", "no frame from 9 s on"),
        ("track turn.mp4 --video turn.mp4", "an input"),
        ("track --video turn.mp4 other.mp4", "not an annotated copy"),
        ("track turn.mp4 -o a.csv --video a.gif", "end it with .mp4"),
        ("track turn.mp4 -o out/ --video a.mp4", "not a batch"),
        ("track turn.mp4 -o a.csv --events ./a.csv", "name one file"),
        ("track turn.mp4 --events turn.mp4", "an input"),
        ("train turn.mp4 -o own.npz", "not a table"),
        ("identify gone.db turn.mp4", "gone.db: no such file"),
        ("forget gone.db Ada", "gone.db: no such file"),
        ("enroll new.db Ada gone.mp4", "gone.mp4: no such file"),
        ("report gone.mp4 -o a.html", "gone.mp4: no such file"),
        ("report --model own.npz -o a.html", "name the clip"),
    ],
)
def test_a_mistake_is_one_line_and_changes_nothing(video, command, cause, capsys):
    before = video.read_bytes()
    assert main(command.split(" ")) == 1
    out, err = capsys.readouterr()
    assert not out and err.count("\n") == 1 and cause in err
    assert list(video.parent.iterdir()) == [video] and video.read_bytes() == before


@pytest.mark.parametrize(
    "option",
    [
        "--point=3",
        "--point=1,2 --point=3,4",
        "--workers=0",
        "--workers=1 --scheduler=x",
        "--fps=a",
        "--other",
    ],
)
def test_a_wrong_option_is_one_line(option, capsys):
    assert main(["track", "turn.mp4", *option.split()]) == 2
    err = capsys.readouterr().err
    assert err.count("\n") == 1 and option.split("=")[0] in err


def test_a_recording_that_stops_short_gives_its_rows_and_fails_the_command(frames, capsys):
    whole = save(Path("whole.mkv"), frames, options={"preset": "ultrafast"})
    with av.open(str(whole)) as container:
        cut = list(container.demux())[6].pos + 9
    Path("stopped.mkv").write_bytes(whole.read_bytes()[:cut])
    assert main(["track", "stopped.mkv", "-o", "a.csv"]) == 1
    assert capsys.readouterr().err.count("stops short at 0.20 s") == 1
    expected = track(whole).raw[:6]
    assert pd.read_csv("a.csv").yaw_raw_deg.tolist() == pytest.approx(expected, abs=1e-4)


def test_redirected_output_holds_any_name_under_a_windows_code_page(frames):
    Image.fromarray(frames[0]).save("a.jpg")
    assert main(["enroll", "people.db", "Łucja 顔", "a.jpg"]) == 0
    command = [sys.executable, "-m", "workbench", "identify", "people.db", "a.jpg"]
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "Łucja 顔" in subprocess.check_output(command, env=env, encoding="utf-8")


def test_enroll_identify_and_forget(capsys):
    for person in ("b01", "b02"):
        assert main(["enroll", "people.db", person, str(datasets.load(f"{person}-1").source)]) == 0
    identify = ["identify", "people.db", str(datasets.load("b02-2").source)]
    assert main([*identify, "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["name"] == "b02" and [name for name, _ in answer["ranking"]] == ["b02", "b01"]
    assert main(["forget", "people.db", "b02"]) == main(identify) == 0
    assert "b02" not in capsys.readouterr().out


def test_all_has_a_row_for_each_person_in_each_frame(frames, capsys):
    save("two.mp4", [np.hstack([frame, frame[:, ::-1]]) for frame in frames])
    save("none.mp4", [0 * frame for frame in frames])
    assert main(["track", "two.mp4", "none.mp4", "--all", "-o", "out", "--workers", "1"]) == 0
    assert "none.mp4: no head found" in capsys.readouterr().err
    two, none = pd.read_csv("out/two.csv"), pd.read_csv("out/none.csv")
    assert two.groupby("person").frame.agg(list).tolist() == [list(range(8))] * 2
    assert list(none) == list(two) and none.empty
    assert main(["track", "two.mp4", "--all", "--point", "3,4"]) == 2
    assert main(["track", "two.mp4", "--all", "--video", "copy.webm"]) == 0
    marked = np.abs(open_clip("copy.webm")[0] - open_clip("two.mp4")[0].astype(int)).max(2) > 80
    assert all(half.sum() > 200 for half in np.hsplit(marked, 2))


@pytest.mark.parametrize("option", ["-o", "--events"])
@pytest.mark.parametrize("table", ["frame,yaw_deg\n0,5\n", "participant;age\nP07;30\n"])
def test_a_table_of_the_users_is_never_replaced(option, table, capsys):
    Path("turn.csv").write_text(table)
    assert main(["track", "turn.mp4", option, "turn.csv"]) == 1
    assert Path("turn.csv").read_text() == table and "another name" in capsys.readouterr().err


@pytest.mark.parametrize("output", ["a.csv", "out/"])
def test_one_command_can_be_run_twice(output):
    command = ["track", "turn.mp4", "-o", output, "--events", "events.csv", "--all"]
    assert main(command) == main(command) == 0


def test_tracking_leaves_nothing_in_an_empty_home(tmp_path):
    """ONNX Runtime's telemetry would leave a device's identifier there, and a queued report."""
    (home := tmp_path / "home").mkdir()
    env = {
        name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))
    }
    command = [sys.executable, "-m", "workbench", "track", "turn.mp4"]
    subprocess.run(command, env=env | {"HOME": str(home)}, capture_output=True, check=True)
    assert not list(home.iterdir())
