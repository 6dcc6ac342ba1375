import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import workbench as wb
from tests.media.videos import save
from workbench import datasets
from workbench.batch.copies import save_copy
from workbench.cli import main
from workbench.evaluation.study import Study, agreement, study, summary
from workbench.media.output import write_video
from workbench.tracking.tracks import Track


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Ann alone with labels, two people, nobody, and a file that is no video."""
    folder, room = tmp_path_factory.mktemp("study"), datasets.load("room")
    (folder / "Ann").mkdir()
    frames = [frame[::2, ::2] for frame in room.clip[:120:4]]
    write_video(folder / "Ann/1.mp4", frames, fps=10)
    room.truth[:120:4].assign(frame=range(30)).to_csv(folder / "Ann/1.csv", index=False)
    other = datasets.load("room-return").clip[:60:2]
    small = [np.pad(frame[::3, ::3], [(40, 40), (0, 0), (0, 0)], "edge") for frame in other]
    write_video(folder / "pair.mp4", map(np.hstack, zip(small, frames, strict=True)), fps=10)
    write_video(folder / "wall.mp4", [np.full((48, 64, 3), 200, np.uint8)] * 5, fps=10)
    (folder / "broken.mp4").write_text("no video")
    return folder


@pytest.fixture(scope="module")
def found(folder):
    return study(folder)


def made_up(found, time, **angles):
    still = dict.fromkeys(["yaw", "pitch", "roll"], 0 * time)
    poses = replace(found.tracks["Ann/1.mp4"][0].poses, **still | angles)
    return Track(time, np.arange(len(time)), poses, np.zeros((len(time), 4)), wb.default_model())


def test_a_folder_gives_a_row_for_each_person_and_names_what_is_left_out(found, folder):
    table = found.table()
    assert table["video"].tolist() == ["Ann/1.mp4", "pair.mp4", "pair.mp4", "wall.mp4"]
    assert table["tracked_s"].tolist() == pytest.approx([3, 3, 3, 0], abs=0.15)
    assert table.iloc[-1].drop(["video", "person", "length_s", "tracked_s"]).isna().all()
    assert found.notes[0].startswith("broken.mp4: it is left out")
    assert found.notes[-1].startswith("wall.mp4: no head found")
    with pytest.warns(UserWarning, match="other faces"):
        followed = wb.track(folder / "pair.mp4")
    np.testing.assert_array_equal(found.tracks["pair.mp4"][0].yaw, followed.yaw)
    assert len(found.events()) == table[["turns", "shakes", "nods"]].sum(axis=None) > 0


def test_time_follows_the_clock_and_leaves_out_gaps_in_the_recording(found):
    time = np.array([0, 0.1, 0.3, 0.4, 10.4, 10.5, 10.6])
    row = summary(made_up(found, time, yaw=np.array([0, 40, np.nan, -50, 0, 0, 31])))
    assert [row["length_s"], row["tracked_s"], row["away_s"]] == pytest.approx([10.7, 0.7, 0.4])
    assert row["yaw_range_deg"] == 90


def test_agreement_has_the_limits_that_bland_and_altman_published():
    """Their peak flows of 17 people by two meters (Lancet, 1986): mean -2.1, deviation 38.8."""
    large = [494, 395, 516, 434, 476, 557, 413, 442, 650, 433, 417, 656, 267, 478, 178, 423, 427]
    mini = [512, 430, 520, 428, 500, 600, 364, 380, 658, 445, 432, 626, 260, 477, 259, 350, 451]
    scores = agreement(pd.Series(large), pd.Series(mini))
    limits = [scores[f"{name}_deg"] for name in ("bias", "lower_limit", "upper_limit")]
    assert limits == pytest.approx([-2.1, -2.1 - 1.96 * 38.8, -2.1 + 1.96 * 38.8], abs=0.1)


def test_agreement_is_given_for_each_video_and_pooled(found):
    time, label = np.arange(4.0), np.array([178, 179, -179, np.nan])
    tracks = {"a": made_up(found, time, roll=label - 2), "b": made_up(found, time, roll=-label)}
    labels = dict.fromkeys(tracks, pd.DataFrame({"roll_deg": label}))
    known = Study({name: [track] for name, track in tracks.items()}, labels, [])
    table = known.agreement("roll")
    assert table["frames"].to_dict() == {"a": 3, "b": 3, "pooled": 6}
    assert table["bias_deg"].tolist() == pytest.approx([-2, 4 / 3, -1 / 3])
    assert table["rmse_deg"].tolist() == pytest.approx([2, 8**0.5, 6**0.5])
    assert known.agreement("yaw").empty
    assert found.agreement().index.tolist() == ["Ann/1.mp4", "pooled"]
    assert found.agreement().loc["pooled", "rmse_deg"] < 6


def test_labels_that_do_not_fit_cost_only_the_agreement(folder, tmp_path):
    shutil.copy(folder / "Ann/1.mp4", tmp_path)
    (tmp_path / "1.csv").write_text("frame,yaw_deg\n0,0\n900,5\n")
    found = study(tmp_path)
    assert len(found.table()) == 1 and not found.labels
    assert "its labels are left out" in found.notes[0] and "frame 900" in found.notes[0]
    with pytest.raises(wb.InputError, match="broken.mp4"):
        study(folder / "broken.mp4")


def test_a_folder_as_people_keep_one(folder, tmp_path):
    top, away = tmp_path / "study", tmp_path / "disk"
    for name in "study/Ann", "study/Bob", "disk":
        (tmp_path / name).mkdir(parents=True)
    frames = wb.open_clip(folder / "Ann/1.mp4")[:12]
    for path in top / "Ann/1.mp4", top / "Bob/1.mp4", top / "P07.m2ts", away / "x.flv":
        save(path, frames, fps=25)
    pictures = [Image.fromarray(frame) for frame in frames]
    pictures[0].save(top / "P07.gif", save_all=True, append_images=pictures[1:], duration=100)
    pictures[0].save(top / "setup.png")
    (top / "linked").symlink_to(away)
    (top / "zero.mp4").touch()
    (top / "Bob/1.csv").write_text("start_s,end_s,look\n1,2,left\n")
    (top / "Ann/labels.csv").write_text("video,frame,yaw_deg\n1.mp4,0,5\n1.mp4,3,9\n9.mp4,0,1\n")
    save_copy(top / "copy.mp4", frames, wb.track(frames, fps=10))

    names = ["Ann/1.mp4", "Bob/1.mp4", "linked/x.flv", "P07.gif", "P07.m2ts"]
    plain, labelled = study(top), study(top, top / "Ann/labels.csv")
    assert list(plain.tracks) == list(labelled.tracks) == names
    assert list(labelled.labels) == ["Ann/1.mp4"]
    assert re.search("Bob/1.csv: no header.*zero.mp4: it is left out", " ".join(plain.notes))
    assert re.search("line 4: '9.mp4' is none.*Bob/1.mp4: no row", " ".join(labelled.notes))
    assert main(["track", str(top), "-o", f"{tmp_path}/out/", "--workers", "1"]) == 1  # zero.mp4
    assert len(list(tmp_path.glob("out/*.csv"))) == len(names)


def test_shakes_and_nods_that_could_not_be_seen_are_not_counted_as_none(found):
    slow, quick = (summary(made_up(found, np.arange(50) / fps)) for fps in (5, 30))
    assert np.isnan([slow["shakes"], slow["nods"]]).all()
    assert slow["turns"] == quick["shakes"] == quick["nods"] == 0
