import nbformat
import numpy as np

from workbench.media.resources import shipped

# Each claim's verdict as published, and with our ridge.
VERDICTS = {
    "A response falls steadily away from its template's view.": (False, False),
    "The responses are symmetric.": (True, True),
    "Responses deviate little: 0.035 on average.": (True, True),
    "The noise of two templates is less correlated the further apart they are.": (False, False),
    "The profile templates are the noisiest.": (False, False),
    "It tracks yaw over the full 180°.": (True, True),
    "It is independent of the person.": (True, True),
    "The error is symmetric.": (True, False),
    "The error grows away from the templates' angles.": (True, False),
    "24 bases and a spread of 0.6 are best.": (False, True),
    "It is robust to global illumination.": (True, True),
    "It runs in real time: over 19 frames a second.": (True, True),
    "The filters steady the estimate.": (True, True),
    "The filters leave the accuracy unchanged.": (True, True),
    "The running average costs lag.": (True, True),
    "η = 0.0000031 and β = 0.7 are the steadiest.": (True, True),
    "It gives way at a sideways shift of 4 pixels in 24.": (False, False),
    "A vertical shift does less harm.": (True, True),
    "Pitch does less harm than roll.": (True, True),
    "A spotlight does least harm from the sides.": (False, False),
    "It holds until the picture is mostly noise.": (True, True),
    "Once lost, the output rests above 5000°.": (False, False),
    "It would fail where the hair is not darker than the face.": (True, True),
    "The size of the output could serve as a head detector.": (False, False),
    "Normalised blue separates the person from the screen.": (True, True),
    "The three outlier filters are critical.": (True, True),
    "On a mannequin, the largest error is 2.3°.": (False, False),
    "All 468 tests are named rightly.": (False, False),
    "Views other than the frontal one are useful too.": (True, True),
    "An angle that is 5° to 10° out hardly matters.": (True, True),
    "Further views can settle what the frontal one cannot.": (True, True),
}


def check_verdicts():
    assert {says: (c["holds"], c["ridged_holds"]) for says, c in claims.items()} == VERDICTS
    assert count.startswith("Of 31 claims, 21 hold") and "network, 20 hold" in count


check_verdicts()

# Paper A is judged without our additions, and on everyone.
assert paper.regressor.ridge == 0 < ridged.regressor.ridge and paper.weakest == -np.inf
assert all(np.isfinite(track.yaw).all() for track in tracks)
assert len(heads) == sum(map(len, videos + unusual)) and np.isfinite(heads).all()
assert 0.6 < admitted < 0.7 and let_in < 0.01
assert len(takes) == 18 and len(runs[0].tests) == 468
assert largest["yaw"] <= 2.3 < largest["paper"]

shifts = ["It gives way at a sideways shift of 4 pixels in 24.", "A vertical shift does less harm."]
assert [claims[says]["ridged_measured"][-11:] for says in shifts] == ["0.5 pixels.", "3.5 pixels."]
assert "the end of the test at 4" in claims["Pitch does less harm than roll."]["measured"]
assert 2000 < wildest < 6000 and 6 < min(by_seed) < max(by_seed) < 11

# Equal stresses are equal whatever their last digits, and the shorter side ends a test.
amounts = np.array([-2.0, -1.0000001, 0, 0.9999999, 2, 3])
assert holds_to(amounts, np.array([90, 90, 0, 0, 0, 0])) == (0, "")
assert holds_to(amounts, np.array([0, 0, 0, 0, 90, 90])) == (1, "")
assert holds_to(amounts, np.array([0, 0, 0, 0, 0, 90])) == (2, "the end of the test at ")
assert edge_note((4, [4, 6, 8])) and not edge_note((6, [4, 6, 8]))

# A reader runs a cell of claims again, and then the summary.
cells = [cell.source for cell in nbformat.read(shipped("notebooks") / "09_report.ipynb", 4).cells]
for words in "The responses are symmetric.", "summary.update":
    (again,) = [cell for cell in cells if words in cell]
    exec(again)
check_verdicts()
