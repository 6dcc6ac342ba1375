import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.evaluation.labelled import labelled_videos


@pytest.fixture
def folder(tmp_path):
    """Nothing is decoded, so any bytes will do for a video."""
    for name in "Ann/1.mp4", "Ann/2.MOV", "Ann/._2.MOV", "Bo/1.mp4", ".old/1.mp4":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("video")
    (tmp_path / "Ann/1.csv").write_text("frame,yaw_deg,person\n0,5,Ann\n")
    (tmp_path / "Ann/2.csv").write_text("frame,time_s,yaw_deg,yaw_raw_deg\n0,0,1,1\n")
    (tmp_path / "all.csv").write_text("video,frame,yaw\nBo/1.mp4,0,7\n2.MOV,0,8\n")
    return tmp_path


def yaws(videos):
    return [None if video.labels is None else video.labels["yaw_deg"].item() for video in videos]


def test_a_folders_videos_have_the_tables_beside_them_but_not_the_trackers_own(folder):
    videos = labelled_videos(str(folder / "Ann"))
    assert [(video.name, video.person) for video in videos] == [("1.mp4", "Ann"), ("2.MOV", "")]
    assert yaws(videos) == [5, None]
    assert [video.name for video in labelled_videos(folder)] == [
        "Ann/1.mp4",
        "Ann/2.MOV",
        "Bo/1.mp4",
    ]


def test_one_table_labels_several_videos_and_equal_names_gain_their_folders(folder):
    videos = labelled_videos([folder / "Ann", folder / "Bo"], folder / "all.csv")
    assert [video.name for video in videos] == ["Ann/1.mp4", "2.MOV", "Bo/1.mp4"]
    assert yaws(videos) == [None, 8, 7]


def test_a_pair_is_told_from_two_videos(folder):
    one, other, table = folder / "Ann/2.MOV", folder / "Bo/1.mp4", folder / "Ann/1.csv"
    assert yaws(labelled_videos((one, other))) == [None, None]
    assert yaws(labelled_videos((one, table))) == [5]
    assert yaws(labelled_videos([(one, table), (other, None)])) == [5, None]
    (named,) = labelled_videos({"mine": (one, np.zeros(3))})
    assert named.name == "mine" and named.labels.shape == (3,)


def test_mistakes_are_one_line(folder):
    (folder / "empty").mkdir()
    mistakes = {
        "no videos were given": ([],),
        "no videos in this folder": (folder / "empty",),
        "no such file": (folder / "gone.mp4",),
        "given twice": ([folder / "Bo", folder / "Ann/../Bo/1.mp4"],),
        "ndarray is not a video": (np.zeros((9, 480, 640, 3)),),
        "the labels name no videos": (folder / "Ann", folder / "Ann/1.csv"),
    }
    for message, arguments in mistakes.items():
        with pytest.raises(wb.InputError, match=message):
            labelled_videos(*arguments)


@pytest.mark.parametrize(
    ("video", "cell"), [("01.mp4", "1"), ("Ann.MP4", "ann.mp4"), ("e\u0301.mov", "\u00e9")]
)
def test_a_name_as_a_spreadsheet_leaves_it_finds_its_video(tmp_path, video, cell):
    for name in video, "10.mp4":
        (tmp_path / name).write_text("video")
    table = pd.DataFrame({"video": [cell, "10"], "frame": 0, "yaw_deg": [5, 9]})
    assert yaws(labelled_videos([tmp_path / video, tmp_path / "10.mp4"], table)) == [5, 9]


def test_a_name_that_could_be_two_videos_is_refused(folder):
    (folder / "all.csv").write_text("video,frame,yaw\n1.mp4,0,7\n")
    with pytest.raises(wb.InputError, match="'1.mp4' could be .*Ann.* or .*Bo"):
        labelled_videos(folder, folder / "all.csv")


def test_a_person_is_the_tables_participant_or_else_the_folder(folder):
    (folder / "Bo/1.CSV").write_text("frame,yaw_deg,participant\n0,5,P07\n")
    assert [video.person for video in labelled_videos(folder)] == ["Ann", "Ann", "P07"]
