import numpy as np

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
    assert said.endswith("2 of 3 frames have an answer. On 1 of them, the mean error is 4.0°.")
    labels = np.array([np.nan, 0, np.nan])
    assert summary(wb.measure(clip, labels, track=track), labels).endswith("have an answer.")
