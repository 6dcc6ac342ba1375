import re
from base64 import b64decode

import numpy as np
from bs4 import BeautifulSoup
from PIL import Image

import workbench as wb
from workbench import cli, datasets
from workbench.media.output import write_video
from workbench.reports.making import report


def test_names_stay_text_and_photos_without_a_head_are_listed(tmp_path):
    (folder := tmp_path / "a&amp;b").mkdir()
    room = datasets.load("room")
    Image.fromarray(room.clip[0]).save(folder / "$front$.jpg")
    Image.fromarray(np.zeros((50, 30, 3), np.uint8)).save(folder / "&lt;wall.png")
    (folder / "broken.jpg").write_text("no picture")
    (labels := tmp_path / "labels.csv").write_text("file,yaw_deg\n$front$.jpg,5\nbroken.jpg,40\n")
    report([folder], tmp_path / "report.html", labels=labels)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Head pose in a&amp;amp;b" in page and "&amp;lt;wall.png" in page
    assert "an answer for 1 of 3" in page and "2 labelled, 1 of them answered" in page
    assert "broken.jpg:" in page and tmp_path.name not in page
    assert "AFLW2000" in page and "No filter was applied" in page


def test_a_point_picks_the_person_and_the_page_says_when_they_were_lost(tmp_path):
    stays, leaves = datasets.load("room"), datasets.load("room-return")
    frames = [np.hstack([stays.clip[0], leaves.clip[0]])[::2, ::2] for _ in range(30)]
    for frame in frames[20:]:
        frame[:, 320:] = 128
    write_video(video := tmp_path / "two.mp4", frames, fps=10)
    wb.default_model().tuned(eta=2e-4).save(model := tmp_path / "mine.npz")
    x, y, _ = leaves.boxes[0] / 2
    report([video], tmp_path / "a.html", point=(round(x) + 320, round(y)), model=model)

    page = BeautifulSoup((tmp_path / "a.html").read_text(encoding="utf-8"), "html.parser")
    words = page.main.get_text(" ")
    assert "an answer for 20 of 30" in words and "chosen by pointing" in words
    assert "2.00 s 2.90 s 10 only other heads were found" in words
    assert "BIWI" in words and "The model used here differs" in words
    assert re.search(rf"{wb.__version__}.*two.mp4.*mine.npz.*eta = 0.0002.*η = 0.0002", words)
    assert not [image for image in page.select("img") if "in the section" in image["alt"]]


def test_two_videos_make_a_study_whose_names_stay_text(tmp_path):
    (folder := tmp_path / "patients").mkdir()
    frames = [frame[::2, ::2] for frame in datasets.load("room").clip[:10]]
    names = ["$a_$ &lt;b.mp4", "=c.mp4", "broken.mp4"]
    for name in names[:2]:
        write_video(folder / name, frames)
    (folder / "=c.csv").write_text("frame,yaw_deg\n0,0\n4,3\n9,8\n")
    (folder / "broken.mp4").write_text("no video")
    output = tmp_path / "study.html"
    assert cli.main(["report", *(str(folder / name) for name in names), "-o", str(output)]) == 0

    page = BeautifulSoup(output.read_text(encoding="utf-8"), "html.parser")
    words = page.main.get_text(" ")
    assert page.title.string == "Head movement in 2 recordings" and wb.__version__ in words
    assert names[0] in words and "broken.mp4: it is left out" in words and "=c.csv" in words
    table = b64decode(page.select_one("a[download]")["href"].partition(",")[2]).decode()
    assert "\n'=c.mp4," in table and "patients" not in str(page) + table
