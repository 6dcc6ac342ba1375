import numpy as np

# On the made-up turn, the average trails, and the Kalman filter catches up and overshoots.
assert (averaged - made_up)[50:60].mean() < -6 and abs((followed - made_up)[50:60].mean()) < 2
assert followed.max() > 64 and averaged.max() < 62
assert abs(ours - track.yaw).max() < 0.005


def on_panel(**values):
    tuner.use_paper()
    tuner.set(**values)
    return tuner.track.yaw, evaluation.yaw.scores(tuner.track, truth)


_, papers = on_panel()
stiff, stiff_scores = on_panel(average=False, eta=1e-9)
assert np.nanmin(stiff) < truth.min() - 20 and np.nanmax(stiff) > truth.max() + 10
assert abs(on_panel(average=False, eta=0.1)[0] - track.raw).max() < 1
heavy, heavy_scores = on_panel(kalman=False, beta=0.95)
assert abs(heavy).max() < abs(truth).max() and 0.8 < heavy_scores["lag (s)"] < 1.3
assert np.corrcoef(heavy - truth, np.gradient(truth))[0, 1] < -0.7
for extreme in stiff_scores, heavy_scores:
    assert extreme["jitter (°)"] < papers["jitter (°)"]
    assert extreme["error (°)"] > 3 * papers["error (°)"]

before, after = table.loc["unfiltered"], table.loc["both"]
assert 0.07 < after["jitter (°)"] / before["jitter (°)"] < 0.14
assert 0 < after["error (°)"] - before["error (°)"] < 1
assert abs(table.loc["both, using the future too", "lag (s)"]) < after["lag (s)"] / 3
assert abs(table.loc["running average", "lag (s)"] - before["lag (s)"] - 0.16) < 0.03
assert after["swing kept (%)"] < 15 and min(kept) > 90
