import numpy as np

# A low eta cuts the corners, and looking ahead changes the answer.
usual = video.track.yaw
video.set(eta=1e-8)
assert abs(video.track.yaw - video.track.raw).max() > 2 * abs(usual - video.track.raw).max()
video.set(eta=video.given.eta, ahead=False)
assert abs(video.track.yaw - usual).max() > 0.5

# The panel's model, with its zero, gives the panel's yaw.
video.set(frame=40)
video.zero_here()
assert abs(video.track.yaw[40]) < 0.1
assert np.allclose(wb.track(video.clip, model=video.model).yaw, video.track.yaw, equal_nan=True)
