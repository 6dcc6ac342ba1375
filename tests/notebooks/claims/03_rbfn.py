import numpy as np

assert kept > 0.9
assert np.allclose(yaw, track.raw, atol=0.01)
assert abs(heights @ no_ridge).max() > 3 * abs(heights @ weights).max()
assert wb.yaw.scores.mean_error(truth, video.yaw) < 1
assert fine < coarse / 2

# In the k-means picture, two centres share the front view, and one has both on the right.
assert len(set(nearest[abs(paper.train_yaw) < 20])) == 2
assert len(set(nearest[paper.train_yaw > 20])) == 1


def on_panel(**values):
    tuner.set(**values)
    return tuner.dots.get_ydata(), tuner.rms_error(tuner.model)


_, papers = on_panel()
assert np.median(abs(on_panel(spread=0.02)[0][abs(abs(truth) - 62) < 4])) < 25
assert abs(on_panel(spread=8)[0]).max() < 48
assert on_panel(spread=0.6, bases=6)[1] < papers + 0.2
assert on_panel(bases=5)[1] < 1.2 * papers and on_panel(bases=4)[1] > 1.6 * papers
tuner.optimise()
assert tuner["bases"] > 24 and tuner["spread"] < 0.15 and 0 < papers - on_panel()[1] < 0.5

_, same, other, unseen = table["optimised"] - table["the paper's"]
assert 0 < same < 1 and other < -2 and unseen < -2
behind = table["a plane"] - table["the paper's"]
assert behind.max() < 2 and behind.iloc[-1] < 0
