import numpy as np


def largest(**values):
    panel.set(**{"jumps": True, "stationary": True, "hidden": True, "window": 50} | values)
    return np.nanmax(abs(panel.turn.raw - panel.truth))


assert 7 < (usual := largest()) < 9
assert not panel.turn.windows[-1].body and len(panel.turn.windows[-1].frames) < 15
assert largest(jumps=False) > max(largest(stationary=False), largest(hidden=False))
assert min(largest(stationary=False), largest(hidden=False)) > usual
assert 26 < largest(jumps=False, stationary=False, hidden=False) < 35
assert 1.6 < largest(window=100) / usual < 2.4
largest(window=10)
assert np.isfinite(panel.turn.yaw).mean() < 0.2

none, three, four = (errors[name] for name in errors)
assert none.iloc[0] > 3 * three.iloc[0]
assert abs(none - three).iloc[1:].max() < 5 and (three > none).any()
assert (four > three).mean() > 0.5 and four.iloc[0] < three.iloc[0]

assert 3.5 < abs(angles["paper"] - angles["truth"]).max() < 4.7
assert ours.yaw.min() < -60 and ours.unsigned[ours.yaw.argmin()] > 60
