import numpy as np

assert error < 10
assert abs(turn.yaw[shown] - [0, 30, 60]).max() < 1
assert abs(turn.yaw - (take.yaw - take.yaw[0])).mean() < 5

assert np.corrcoef(scrubber.track.yaw, room.yaw)[0, 1] > 0.99
