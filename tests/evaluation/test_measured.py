import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench import datasets
from workbench.evaluation.measured import COMPARISON, reference_for, summary


def test_without_labels_the_default_is_a_reference_and_is_never_called_the_truth():
    clip = wb.open_clip(datasets.load("a-unseen").clip[:40], fps=15)
    reference = reference_for(clip, None)
    measured = wb.measure(clip, reference, wb.default_model("real-templates"))
    np.testing.assert_array_equal(measured.truth, wb.track(clip).yaw)
    said = summary(measured, reference)
    assert COMPARISON in said and "mean difference" in said and "error" not in said


def test_the_summary_gives_an_error_only_where_answers_and_labels_meet():
    frames = datasets.load("a-unseen").clip[:3]
    clip = wb.open_clip([frames[0], np.full_like(frames[0], 255), frames[2]], fps=15)
    track = wb.track(clip, "templates")
    labels = reference_for(clip, np.array([track.yaw[0] + 4, 0, np.nan]))
    said = summary(wb.measure(clip, labels, track=track), labels)
    assert said.endswith("mean error 4.0°, with 50% of 2 frames answered")
    labels = np.array([np.nan, 0, np.nan])
    assert summary(wb.measure(clip, labels, track=track), labels).endswith(
        ": 0% of 1 frames answered"
    )


@pytest.fixture(scope="module")
def gestures():
    video = datasets.load("gestures")
    return video, wb.track(video.source), video.truth[["time_s", "yaw_deg", "pitch_deg"]]


@pytest.mark.parametrize("angle", ["yaw_deg", "pitch_deg"])
@pytest.mark.parametrize(
    ("change", "cause"), [(np.negative, "opposite sign"), (np.radians, "radi")]
)
def test_labels_of_the_other_sign_or_in_radians_are_refused(gestures, angle, change, cause):
    video, track, table = gestures
    wb.measure(video.source, table, track=track)
    with pytest.raises(wb.InputError, match=f"{cause}.*{angle}|{angle}.*{cause}"):
        wb.measure(video.source, table.assign(**{angle: change(table[angle])}), track=track)


def test_a_dataframe_of_several_videos_gives_each_its_own_labels(gestures):
    video, track, table = gestures
    other = table.assign(video="other.mp4", yaw_deg=table.yaw_deg + 40)
    both = pd.concat([other, table.assign(video="gestures.mp4"), other.assign(video="last")])
    np.testing.assert_allclose(wb.measure(video.source, both, track=track).truth, video.yaw, 0, 0.1)
    with pytest.raises(wb.InputError, match="no row matches gestures.mp4"):
        wb.measure(video.source, other, track=track)
