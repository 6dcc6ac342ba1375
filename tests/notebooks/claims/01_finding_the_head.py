import numpy as np

assert np.allclose(square_about(edge_points(image)), wb.yaw.edges.edge_box(image))

# The threshold hardly matters from 0.2 to 1.5, and one spot spoils the yaw and then ends it.
for factor in 0.2, 1.5, 1.0:
    cropper.set(factor=factor)
    assert cropper.readout.startswith("box 92 pixels")
assert abs(wb.estimate(image, model=paper).yaw) < 8
cropper.mark((40, 60))
assert "+1" in cropper.readout
cropper.mark((10, 10))
assert "sample: none" in cropper.readout

# The panel's sigma is the floor, and any threshold between the two hills keeps much the same.
assert corner.std() < sigma / 2 and sigma == 0.012 and "σ = 0.012" in screen.readout
kept = {k: np.mean(b <= mu - k * sigma) for k in (0, 2, 20, 35)}
assert kept[0] > kept[2] + 0.2 and kept[2] - kept[20] < 0.01 and kept[35] < kept[20] / 2
red, green, _ = studio[0][b <= mu - 35 * sigma].mean(axis=0)
assert red > 1.5 * green

assert boxes["Paper A's edge crop"][0].size > 0.95 * frame.shape[1]
assert len(boxes["The scanner's candidates"]) > len(boxes["What the inspector accepts"]) == 1
away = np.isnan(datasets.load("room-return").yaw)
assert away.any() and np.isnan(scrubber.track.yaw[away]).mean() > 0.9

assert 1.6 < shaken[2] / shaken[0] < 2.4
assert errors["edge crop, with a spot"] > shaken[2]
assert abs(errors["finder, with a spot"] - errors["finder"]) < 1
