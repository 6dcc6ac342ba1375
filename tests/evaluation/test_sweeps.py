import itertools
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench import datasets
from workbench.evaluation.choosing import means
from workbench.evaluation.rotation import true_turn
from workbench.evaluation.yaw import scores
from workbench.media.output import write_video
from workbench.media.video import Video
from workbench.rotation import OURS, PAPER, outliers
from workbench.rotation.factorization import plane_angle
from workbench.rotation.improvements import signed_yaw
from workbench.yaw.boxes import crop
from workbench.yaw.edges import edge_crop
from workbench.yaw.kalman import kalman_filter
from workbench.yaw.scores import mean_error

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def paper():
    return wb.YawModel().fit_views(datasets.views()[::20])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two short videos with their labels. The second has blank frames, and unlabelled ones."""
    folder = tmp_path_factory.mktemp("videos")
    for number, name in enumerate(["a-unseen", "a-other-person"]):
        video = datasets.load(name)
        frames, labels = video.clip[:120:2], video.truth[:120:2][["yaw_deg"]].reset_index(drop=True)
        if number:
            frames[20:24] = [np.full_like(frames[0], 255)] * 4
            labels = labels.drop([40, 41])
        write_video(folder / f"{number}.mp4", frames, fps=15)
        labels.to_csv(folder / f"{number}.csv", index_label="frame")
    return folder


@pytest.fixture(scope="module")
def measured(folder):
    return [wb.measure(video, video.with_suffix(".csv")) for video in sorted(folder.glob("*.mp4"))]


@pytest.fixture
def passes(monkeypatch):
    """The name of each video that is decoded."""
    names, decode = [], Video._decode
    monkeypatch.setattr(Video, "_decode", lambda clip: names.append(clip.name) or decode(clip))
    return names


def assert_rows(table, settings, measured, track):
    """The table is the plain loop's, in which `track(setting, video)` gives a Track."""
    rows = []
    for values, video in itertools.product(itertools.product(*settings.values()), measured):
        tracked = track(dict(zip(settings, values, strict=True)), video)
        answered = np.isfinite(tracked.yaw[np.isfinite(video.truth)]).mean()
        rows.append(scores(tracked, video.truth) | {"answered (%)": 100 * answered})
    plain = pd.DataFrame(rows)
    assert len(plain.drop_duplicates()) > len(measured), "the settings change nothing"
    pd.testing.assert_frame_equal(table[plain.columns], plain, rtol=0, atol=1e-7)


def test_each_row_is_what_refiltered_gives_and_nothing_is_tracked_again(measured, passes):
    default = wb.default_model("real-templates")
    measured = [wb.measure(each.clip, each.truth, default) for each in measured]
    passes.clear()
    settings = {"spread": [0.05, 0.6], "bases": [8], "causal": [False, True], "eta": [1e-6, 1e-3]}
    settings |= {"beta": [0.0, 0.8], "weakest": [-1, 0.7]}
    table = wb.sweep(measured, **settings)
    assert not passes
    assert list(table)[:9] == [*settings, "video", "person", "error (°)"]
    assert table["answered (%)"].nunique() > 2

    def refiltered(setting, video):
        return video.track.refiltered(default.tuned(**setting, average=True))

    assert_rows(table, settings, measured, refiltered)


def green(image, head, resolution):
    return crop(image, head.box, resolution)[..., 1]


def wider(image):
    assert image.ndim == 3, "a user's stage is given colour"
    box = edge_crop(image)
    return box and box.scaled(1.05)


def test_each_row_is_what_track_gives_with_other_stages(folder, measured, paper):
    settings = {"sample": [paper.sample, green], "resolution": [8, 16], "crop": [edge_crop, wider]}
    table = wb.sweep(folder, model=paper, **settings)
    assert table["sample"].unique().tolist() == ["grey_pixels", "green"]

    def tracked(setting, video):
        return wb.track(video.clip, model=paper.tuned(**setting))

    assert_rows(table, settings, measured, tracked)


def test_a_setting_is_left_out_only_where_it_has_no_effect(measured):
    def median(yaw, times):
        return pd.Series(yaw).rolling(5, min_periods=1).median().to_numpy()

    filters = {"mine": median, "the paper's": wb.default_model().angle_filter}
    table = wb.sweep(measured[0], angle_filter=filters, beta=[0.2, 0.8])
    errors = table.groupby("angle_filter")["error (°)"]
    assert errors.nunique().to_dict() == {"mine": 1, "the paper's": 2}
    mine = measured[0].track.refiltered(wb.default_model().tuned(angle_filter=median))
    assert errors.first()["mine"] == pytest.approx(mean_error(mine.yaw, measured[0].truth))


def test_stages_have_names_that_tell_them_apart(measured):
    stages = [kalman_filter, lambda z, _: z, lambda z, _: z[::-1]]
    table = wb.sweep(measured[0], filter=stages)
    assert table["filter"].tolist() == ["kalman_filter", "<lambda>", "<lambda> (2)"]


def test_a_filter_that_changes_its_input_spoils_no_other_row_and_a_wrong_shape_is_refused(measured):
    def spoiling(z, times):
        z[:], times[:] = z[::-1].copy(), 0
        return z

    both = wb.sweep(measured[0], filter=[spoiling, kalman_filter])
    assert both["error (°)"][1] == wb.sweep(measured[0], filter=kalman_filter)["error (°)"][0]
    with pytest.raises(wb.InputError, match="<lambda> must return the shape"):
        wb.sweep(measured[0], filter=lambda z, _: z[1:])


def test_the_model_is_the_one_that_measured_the_videos(folder, paper, passes):
    video = wb.measure(folder / "0.mp4", folder / "0.csv", paper)
    (row,) = wb.sweep(video).to_dict("records")
    assert passes == ["0.mp4"]
    assert row["error (°)"] == pytest.approx(mean_error(video.track.yaw, video.truth))


@pytest.mark.filterwarnings("ignore:.*no head found")
def test_memory_does_not_hold_the_frames(paper):
    video, middle = datasets.load("b01-1"), paper.tuned(crop=lambda image: (360, 240, 300))
    tracemalloc.start()
    wb.sweep(video, model={"one": middle, "another": middle.tuned(crop=lambda image: (9, 9, 9))})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(video) * video.clip[0].size / 10


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"etta": [1]}, "etta would have no effect"),
        ({"resolution": [8, 16]}, "has no resolution; the methods"),
        ({"beta": [0.5], "average": False}, "beta would have no effect"),
        ({"eta": []}, "eta has no values"),
        ({"eta": "small"}, "of the wrong kind"),
        ({"beta": [0.5, 1.5]}, "beta=1.5 is out of range"),
        ({"model": PAPER, "eta": [1e-3]}, "eta would have no effect"),
        ({"model": OURS, "jumps": [0.01]}, "jumps would have no effect"),
    ],
)
def test_a_mistake_is_one_line_before_any_video_is_read(folder, passes, settings, message):
    with pytest.raises(wb.InputError, match=message):
        wb.sweep(folder, **settings)
    assert not passes


def test_missing_labels_and_labels_of_the_wrong_sign_are_refused(folder, measured):
    with pytest.raises(wb.InputError, match="frames: a sweep needs labels"):
        wb.sweep(wb.open_clip(measured[0].clip[:3], fps=15))
    with pytest.raises(wb.InputError, match="opposite sign"):
        wb.sweep((measured[0], pd.read_csv(folder / "0.csv").mul([1, -1])))


@pytest.fixture(scope="module")
def take():
    video = datasets.load("b01-1")
    return video.clip.part(0.5, 2.5), video.yaw[15:75]


def test_paper_b_follows_points_once_for_each_window_and_each_row_is_what_track_gives(
    take, monkeypatch
):
    clip, labels = take
    settings = {"window": [20, 40], "hidden": [0.0, 0.3], "angle": [plane_angle, signed_yaw]}
    passes, stream = [], type(clip).stream
    monkeypatch.setattr(type(clip), "stream", lambda clip: passes.append(1) or stream(clip))
    table = wb.sweep(take, model=PAPER, **settings)
    assert passes == [1, 1] and "swing kept (%)" not in table
    assert table["error (°)"].nunique() == 8
    for row in table.iloc[[0, 7]].to_dict("records"):
        filters = [*PAPER.filters[:2], partial(outliers.hidden, share=row["hidden"])]
        angle = {"plane_angle": plane_angle, "signed_yaw": signed_yaw}[row["angle"]]
        model = PAPER.tuned(window=row["window"], filters=filters, angle=angle)
        yaw = wb.track(clip, model=model).yaw
        assert row["error (°)"] == pytest.approx(mean_error(yaw, labels - labels[0]), abs=0.05)


def test_the_papers_unsigned_angle_is_scored_against_an_unsigned_truth():
    labels, yaw = np.array([10.0, 0, -20]), np.array([0.0, 9, 31])
    assert true_turn(labels, yaw, PAPER).tolist() == [0, 10, 30]
    assert true_turn(labels, -yaw, OURS).tolist() == [0, -10, -30]


def test_a_turn_model_is_saved_with_its_thresholds_and_no_code(take, tmp_path):
    model, path = PAPER.tuned(window=np.int64(30), hidden=0.3), tmp_path / "turn.npz"
    model.save(path)
    tracks = [wb.track(take[0], model=each) for each in (path, model)]
    np.testing.assert_array_equal(tracks[0].yaw, tracks[1].yaw)
    assert tracks[0].model.filters[2].keywords == {"share": 0.3}
    with pytest.raises(wb.InputError, match="wider is your own"):
        PAPER.tuned(filters=[wider]).save(path)


def test_a_method_that_answers_one_frame_gets_no_score_and_the_means_say_so():
    frames = datasets.load("a-unseen").clip[:30]
    blank = wb.open_clip([frames[0], *[np.full_like(frames[0], 255)] * 29], fps=15)
    videos = {"one": (blank, np.zeros(30)), "all": (wb.open_clip(frames, fps=15), np.zeros(30))}
    with pytest.warns(UserWarning, match="only 1 of 30"):
        table = wb.sweep(videos, "templates", beta=[0.7])
    assert table["error (°)"].isna().tolist() == [True, False]
    assert table["answered (%)"].tolist() == pytest.approx([100 / 30, 100])
    assert means(table)["videos with no score"].item() == 1
