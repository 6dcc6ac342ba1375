import numpy as np
import pytest

from workbench import datasets
from workbench.errors import InputError
from workbench.evaluation.measured import measure_or_default, summary
from workbench.media.clips import open_clip
from workbench.tracking import default_model


@pytest.mark.parametrize(
    ("name", "method", "said"),
    [("a-unseen", "templates", "is kept"), ("room", "robust", "answers 0 of 20 frames, so the")],
)
def test_paper_a_is_kept_where_it_answers_and_a_change_is_said(name, method, said):
    video = datasets.load(name)
    clip = open_clip(video.clip[:20], fps=15)
    measured, news = measure_or_default(clip, video.yaw[:20], default_model("templates"))
    assert measured.model is default_model(method) and said in news
    assert "20 of 20 frames have an answer" in news


def test_a_clip_with_no_head_is_one_line():
    wall = open_clip([np.full((60, 80, 3), 200, np.uint8)] * 3, fps=15)
    with pytest.raises(InputError, match="no head found"):
        measure_or_default(wall, None, default_model("templates"))


def test_the_summary_gives_an_error_only_where_answers_and_labels_meet():
    yaw = np.array([10, np.nan, 30])
    assert summary(yaw, np.array([14, 0, np.nan])).endswith(
        "1 with a label, the mean error is 4.0°."
    )
    assert summary(yaw, np.array([np.nan, 0, np.nan])) == "2 of 3 frames have an answer."
