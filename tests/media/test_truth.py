import numpy as np
import pytest
from PIL import Image

from tests.media.videos import moving, save
from workbench.errors import InputError
from workbench.media.clips import open_clip
from workbench.media.truth import true_angles, true_yaw

nan = np.nan


@pytest.fixture
def truth(tmp_path):
    video = open_clip(save(tmp_path / "turn.mp4", moving(6), fps=10))

    def match(text, clip=video):
        (tmp_path / "labels.csv").write_text(text, encoding="utf-8")
        return true_yaw(clip, tmp_path / "labels.csv").tolist()

    return match


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("frame,yaw_deg\n5,50\n1,10\n2,\n", [nan, 10, nan, nan, nan, 50]),
        ("time_s,yaw_deg\n0.25,25\n0.05,5\n0,0\n", [0, 10, 20, nan, nan, nan]),
        ("time_s,yaw_deg\n0.01,5\n0.48,50\n", [5, nan, nan, nan, nan, 50]),
        ("file,frame,yaw_deg\nother.mp4,99,5\nturn.mp4,0,7\n", [7, nan, nan, nan, nan, nan]),
        ("video,frame,yaw_deg\nother.mp4,1,5\nturn.mp4,0,7\n", [7, nan, nan, nan, nan, nan]),
        ("Clip name,time,yaw\nother,0.1,5\nturn,0,7\n", [7, nan, nan, nan, nan, nan]),
    ],
)
def test_a_video_is_matched_by_frame_or_time(truth, text, expected):
    assert truth(text) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("frame,yaw_deg\n1,10\n6,20\n", "count from 0"),
        ("time_s,yaw_deg\n0,10\n100,20\n200,30\n", "give seconds"),
        ("file,yaw_deg\na.jpg,10\n", "no row matches"),
        ("file,frame,yaw_deg\nother.mp4,0,10\n", "no row matches"),
    ],
)
def test_labels_for_something_else_are_refused(truth, text, cause):
    with pytest.raises(InputError, match=f"labels.csv: .*{cause}"):
        truth(text)


def test_photos_are_matched_by_path_or_name(truth, tmp_path):
    (tmp_path / "b").mkdir()
    for name in ("1.png", "2.png", "3.png", "e\N{COMBINING ACUTE ACCENT}.png"):
        Image.new("L", (8, 8)).save(tmp_path / "b" / name)
    text = "file,yaw_deg\na/1.png,-5\nb\\1.png,10\n2.png,20\na/3.png,-5\né.png,40\n"
    assert truth(text, open_clip(tmp_path / "b")) == pytest.approx([10, 20, nan, 40], nan_ok=True)


def test_pitch_and_roll_are_matched_like_yaw(tmp_path):
    clip = open_clip(moving(4), fps=10)
    (tmp_path / "a.csv").write_text("time_s,roll_deg,yaw_deg\n0.2,4,20\n0,2,10\n0.3,,30\n")
    angles = true_angles(clip, tmp_path / "a.csv")
    assert list(angles) == ["yaw_deg", "roll_deg"]
    np.testing.assert_allclose(angles.T, [[10, 15, 20, 30], [2, 3, 4, nan]])
