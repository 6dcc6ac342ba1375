import numpy as np
import pandas as pd
import pytest
from PIL import Image

from tests.media.videos import save
from workbench import datasets
from workbench.cli import main
from workbench.errors import InputError
from workbench.evaluation.training import train
from workbench.media.decoding import Decoder
from workbench.tracking.pipelines import track
from workbench.yaw.edges import edge_crop

OFFSET = 15  # The labels are from a camera that stands to one side.


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """A folder with three rendered people's views, and their table."""
    folder, views = tmp_path_factory.mktemp("photos"), datasets.views()
    views = views[np.isin(views.person, np.unique(views.person)[:3])]
    views = views[np.arange(len(views.yaw)) % 3 == 0]
    names = [f"{i}.jpg" for i in range(len(views.yaw))]
    for name, image in zip(names, views.images, strict=True):
        Image.fromarray(image).save(folder / name, quality=95)
    return folder, pd.DataFrame({"file": names, "yaw_deg": views.yaw, "person": views.person})


def labels(folder, table):
    table.to_csv(folder / "labels.csv", index=False)
    return folder / "labels.csv"


def test_the_command_saves_a_model_that_follows_the_users_labels(photos, tmp_path, capsys):
    folder, table = photos
    table = table.assign(yaw_deg=table.yaw_deg + OFFSET)
    assert main(["train", str(labels(folder, table)), "-o", str(tmp_path / "own.npz")]) == 0
    assert "left-out people" in capsys.readouterr().out
    yaw = track(folder, model=tmp_path / "own.npz").yaw
    assert np.nanmean(np.abs(yaw - table.yaw_deg)) < OFFSET / 2


def test_the_error_is_from_people_that_the_model_did_not_see(photos):
    folder, table = photos
    first = table.person == table.person[0]
    others = table.person == table.person.iloc[-1]
    table = table.assign(yaw_deg=table.yaw_deg + np.where(first, 15, -15))[first | others]
    assert train(labels(folder, table)).error == pytest.approx(30, abs=5)  # Seen, it would be 15.


def test_angles_beyond_the_labels_are_still_read(photos):
    folder, table = photos
    default = np.abs(track(folder).yaw - table.yaw_deg)
    narrow = table.yaw_deg.between(0, 50)
    yaw = track(folder, model=train(labels(folder, table[narrow])).model).yaw
    assert np.nanmean(np.abs(yaw - table.yaw_deg)[~narrow]) < np.nanmean(default[~narrow]) + 5


def test_paper_a_can_be_fitted_too(photos):
    trained = train(labels(*photos), method="templates")
    assert trained.model.crop is edge_crop and trained.error < 25


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda table: table.assign(yaw_deg=-table.yaw_deg), "opposite sign"),
        (lambda table: table.assign(yaw_deg=np.radians(table.yaw_deg)), "radians"),
        (lambda table: table[:5], "too little"),
        (lambda table: table[:15].assign(yaw_deg=10), "span under"),
        (lambda table: table.replace("3.jpg", "gone.jpg"), "no such file as 'gone.jpg'"),
    ],
)
def test_doubtful_labels_are_not_fitted(photos, tmp_path, change, cause):
    with pytest.raises(InputError, match=cause):
        train(labels(photos[0], change(photos[1])), output=tmp_path / "own.npz")
    assert not list(tmp_path.iterdir())


def test_a_video_labelled_by_frame_by_time_or_by_name(tmp_path):
    room = datasets.load("room")
    video = save(
        tmp_path / "labels.mp4", list(room.clip)[::3], fps=10, options={"preset": "veryfast"}
    )
    table = pd.DataFrame({"yaw_deg": room.yaw[::3] + OFFSET})
    by_frame = train(labels(tmp_path, table.assign(frame=table.index)))
    assert by_frame.left_out == "stretches" and by_frame.error < by_frame.default_error / 2
    by_time = train(labels(tmp_path, table.assign(time_s=table.index / 10)), video)
    by_name = train(labels(tmp_path, table.assign(frame=table.index, file=video.name)))
    assert [by_time.error, by_name.error] == pytest.approx([by_frame.error] * 2, abs=0.01)
    with pytest.raises(InputError, match="an input"):
        train(tmp_path / "labels.csv", output=video)


def test_a_labelled_video_is_decoded_once(sparse, monkeypatch):
    def counted(self, packets):
        for frame in decode(self, packets):
            decoded.append(frame.pts)
            yield frame

    decode, decoded = Decoder.decode, []
    monkeypatch.setattr(Decoder, "decode", counted)
    assert train(labels(*sparse[:2])).heads == 20
    assert len(decoded) == 1 + 100  # Opening it takes the first frame.


@pytest.fixture(scope="module")
def sparse(tmp_path_factory):
    """A video with a label on every fifth frame, and what the clean labels give elsewhere."""
    room, folder = datasets.load("room"), tmp_path_factory.mktemp("sparse")
    frames = [frame[::2, ::2] for frame in room.clip[::3]]
    save(folder / "labels.mp4", frames, fps=10, options={"preset": "veryfast"})
    table = pd.DataFrame({"frame": range(0, 100, 5), "yaw_deg": room.yaw[::15].round() + 5})
    other = track(datasets.load("a-unseen").source)
    clean = train(labels(folder, table))
    assert clean.slips == []
    return folder, table, other, other.refiltered(clean.model).raw


@pytest.mark.parametrize("row", range(0, 20, 3))
def test_one_wrong_sign_is_named_or_harmless(sparse, row):
    folder, table, other, clean = sparse
    slipped = table.assign(yaw_deg=table.yaw_deg.mask(table.index == row, -table.yaw_deg))
    trained = train(labels(folder, slipped))
    assert np.abs(other.refiltered(trained.model).raw - clean).mean() < 1
    if abs(table.yaw_deg[row]) > 12:
        assert trained.slips == [row + 2] and f"line {row + 2}." in repr(trained)


def test_real_labels_with_a_slip(outside, tmp_path):
    truth = pd.read_csv(outside / "biwi/24.csv")[::20][["frame", "yaw_deg"]]
    truth.loc[80, "yaw_deg"] *= -1
    trained = train(labels(tmp_path, truth), outside / "biwi/24.mp4")
    yaw = track(outside / "biwi/11.mp4", model=trained.model).yaw
    assert trained.slips == [6]
    assert np.nanmean(np.abs(yaw - pd.read_csv(outside / "biwi/11.csv").yaw_deg)) < 4.7


def test_a_real_bias_is_neither_discarded_nor_left_out_of_the_error(tmp_path):
    room = datasets.load("room")
    biased = room.yaw + 20 * (room.yaw < -60)
    table = labels(tmp_path, pd.DataFrame({"frame": range(len(room)), "yaw_deg": biased}))
    trained, raw = train(table, room.source), track(room.source).raw
    assert len(trained.slips) < 0.2 * np.sum(room.yaw < -60)
    assert trained.default_error == pytest.approx(np.abs(raw - biased).mean(), abs=0.01)
    assert trained.error >= np.abs(track(room.source, model=trained.model).raw - biased).mean()
    assert "default" not in repr(train(table, room.source, model=trained.model))
