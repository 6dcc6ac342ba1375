import numpy as np

assert error < 10
assert abs(turn.yaw[shown] - [0, 30, 60]).max() < 1
assert abs(turn.yaw - (take.yaw - take.yaw[0])).mean() < 5

# The peak of the responses slides along as the head turns.
peaks = scrubber.model.angles[scrubber.track.responses.argmax(axis=1)]
assert np.corrcoef(peaks, room.yaw)[0, 1] > 0.9
