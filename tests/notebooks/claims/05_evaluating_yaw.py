import numpy as np

# This person is read as turned further than they are, on both sides.
assert error[video.yaw > 60].mean() > 3 and error[video.yaw < -60].mean() < -3
assert np.isfinite(track.boxes).all()

means = [wb.yaw.scores.mean_error(tracks[title].yaw, videos[title].yaw) for title in videos]
assert max(means) == means[-1] < 10
curve = by_angle["mean"]
assert 1.7 < curve[[-90, 90]].mean() / curve[0] < 2.7
assert all(curve[dip] < min(curve[dip - 15], curve[dip + 15]) for dip in (0, 45))


def change(name, amount):
    """How far a stress moves the answer, and whether the tracker still gives one."""
    each = stress.stresses[name]
    at, rest = abs(each.amounts - amount).argmin(), abs(each.amounts).argmin()
    return abs(each.yaw[at] - each.yaw[rest]), each.answered[at]


def worst_answer(name):
    return abs(stress.stresses[name].yaw[stress.stresses[name].answered]).max()


for side in -1, 1:
    assert 14 < change("shift_right", side)[0] < 26 and not change("shift_right", 2 * side)[1]
    assert 14 < change("roll", 10 * side)[0] < 30
    assert change("pitch", 40 * side)[0] < 10
    assert change("shift_up", 2 * side)[0] < 5 and not change("shift_up", 3 * side)[1]
assert worst_answer("roll") > 50
assert 25 < worst_answer("spotlight") < 36 and stress.stresses["spotlight"].answered.all()
assert change("shift_up", -10.5)[0] > 100
assert worst_answer("noise") < 15

for seen in unusual:
    read = paper.predict(unusual_responses[seen.name])
    assert wb.yaw.scores.mean_error(read, seen.yaw) > 20
    assert (np.corrcoef(read, seen.yaw)[0, 1] < -0.8) == (seen.name == "a-white-hair")

heads, three, pieces = strongest.values()
assert heads.min() >= paper.weakest > max(three.max(), pieces.max())
assert pieces.max() > three.min()

assert table["default"]["error (°)"].max() < 10 and table["default"]["answered (%)"].min() > 95
assert table["paper A"]["answered (%)"].tolist() == [100] * 4 + [0] * 4
assert mine.model is wb.default_model("real-templates")
