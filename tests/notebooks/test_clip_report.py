import numpy as np
from PIL import Image

from workbench import course, datasets


def test_names_stay_text_and_photos_without_a_head_are_listed(tmp_path):
    (folder := tmp_path / "a&amp;b").mkdir()
    room = datasets.load("room")
    Image.fromarray(room.clip[0]).save(folder / "$front$.jpg")
    Image.fromarray(np.zeros((50, 30, 3), np.uint8)).save(folder / "&lt;wall.png")
    (folder / "broken.jpg").write_text("no picture")
    (labels := tmp_path / "labels.csv").write_text("file,yaw_deg\n$front$.jpg,5\nbroken.jpg,40\n")
    course.report(folder, tmp_path / "report.html", labels)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Head pose in a&amp;amp;b" in page and "&amp;lt;wall.png" in page
    assert "an answer for 1 of 3" in page and "2 labelled, 1 of them answered" in page
    assert "broken.jpg:" in page and str(tmp_path) not in page
