import hashlib
import re
import tomllib
from datetime import date
from pathlib import Path

import pytest

import workbench as wb
from workbench import plots, provenance
from workbench.rotation.turn import PAPER
from workbench.tracking.saved import load_model

ROOT = Path(__file__).parents[1]


def test_the_package_and_its_citation_have_the_projects_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert wb.__version__ == version
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text()


def test_the_section_has_the_date_the_file_and_the_cited_paper_but_no_folder(tmp_path):
    (video := tmp_path / "a&b.mp4").write_bytes(b"abc")
    model = wb.default_model("real-templates")
    rows = provenance.inputs(video, None) + provenance.settings(model)
    page = plots.report.provenance(rows, provenance.methods(model)).data
    assert "a&amp;b.mp4" in page and hashlib.sha256(b"abc").hexdigest()[:12] in page
    assert str(date.today()) in page and wb.__version__ in page and "eta = 3.1e-06" in page
    assert "Romero, M." in page and "Guo" not in page and tmp_path.name not in page


def kalman_filter(z, times):
    """A student's stage, with the name of one of the package's."""
    return z


@pytest.mark.parametrize(
    ("method", "changes", "said", "unsaid"),
    [
        ("robust", {}, "as shipped.*neural.*0.001 at rest.*past and future.*Pitch", "average"),
        ("robust", {"eta": 2e-5, "causal": True}, "eta, causal changed.*2e-05.*alone", "future"),
        ("robust", {"kalman": False, "zero": 12}, "No filter.*12° was subtracted", "Kalman|η"),
        ("robust", {"filter": kalman_filter}, r"custom stage \(kalman_filter\)\.", "η|future"),
        ("real-templates", {"bases": 7}, "bases changed.*7 bases", "shipped"),
        ("templates", {}, "Sobel.*24 × 24.*3.1e-06.*β = 0.7", "neural|Pitch|default"),
        ("templates", {"average": False}, "average changed", "β"),
        ("factorization", {}, "package's factorization, as shipped.*with a corr", "Romero"),
        ("factorization", vars(PAPER), r"of Guo and Dyer \(2004\), as shipped.*with no", "Romero"),
    ],
)
def test_the_methods_are_those_of_the_model(method, changes, said, unsaid):
    words = provenance.methods(wb.default_model(method).tuned(**changes))
    assert re.search(said, words) and not re.search(unsaid, words)


def test_a_saved_model_is_known_and_a_trained_one_is_not_called_the_default(tmp_path):
    model = wb.default_model()
    model.save(tmp_path / "a.npz")
    assert provenance.settings(load_model(tmp_path / "a.npz")) == provenance.settings(model)
    trained = model.recalibrated(lambda yaw: 1.1 * yaw)
    assert "by its user" in provenance.methods(trained)


def test_the_paragraph_describes_the_result_that_it_is_given():
    frames = wb.datasets.load("room").clip[:3]
    video = wb.track(frames, fps=30, model=wb.default_model().tuned(eta=0.02))
    words = provenance.methods(video)
    assert re.search("OpenCV 5.*networks estimated.*η = 0.02.*3 of 3 frames", words)
    assert "Romero" not in words
    assert re.search("No filter.*1 of 1 photos", provenance.methods(wb.track(frames[0])))


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("/data/ann lee/a.mp4: cut short", "a.mp4: cut short"),
        ("in '/data/ann lee'", "in '.'"),
        ("/data/ann leeds/a.mp4 and /old/data/ann lee/a.mp4", None),
        (r"'\\data\\ann lee\\a.mp4'", "'a.mp4'"),
        ("1/2 of a frame", None),
    ],
)
def test_only_the_named_folders_are_taken_out(text, public):
    assert provenance.without_folders(text, [Path("/data/ann lee"), Path("/")]) == (public or text)
