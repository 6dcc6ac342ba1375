import numpy as np

from tests.panels.driving import click, move_every_control

move_every_control(follower)

# Our function agrees with OpenCV's, and three steps are enough at the corner of the eye.
eye = np.float32([places["corner of the eye"]])
frames = [wb.yaw.boxes.to_grey(take.clip[n]) for n in (45, 47)]
theirs = cv2.calcOpticalFlowPyrLK(*frames, eye, None, winSize=(15, 15))[0] - eye
assert abs(follower.shifts[-1] - theirs).max() < 0.3
assert abs(follower.shifts[3] - follower.shifts[-1]).max() < 0.1

follower.set(later=5)
assert follower.mismatch < 10 and 9.5 < -follower.shifts[-1, 0] < 11
for later in range(6, 16):
    follower.set(later=later)
    assert follower.mismatch > 30

# A pit, a trench that runs up and down, and a map that is dark everywhere.
dark = {}
for name, place in places.items():
    follower.set(later=2, place=place)
    rows, columns = np.nonzero(follower.map.image < 60)
    dark[name] = np.ptp(rows), np.ptp(columns)
assert max(dark["corner of the eye"]) < 8
assert dark["edge of the cheek"][0] > 25 and dark["edge of the cheek"][1] < 8
assert dark["screen"] == (32, 32)
pit, trench, flat = eigenvalues.values()
assert pit[0] > 5 * trench[0] and trench[1] > 20 * trench[0] and flat[1] < 100

click(follower, follower.box.axes, 330, 283)
assert follower.point == (330, 283) and follower["place"] is None

# Points on the face travel far, those on the collar hardly, and some are lost.
travel = np.ptp(points[..., 0], axis=0)
x, y = points[0].T
assert np.median(travel[(abs(x - 360) < 30) & (abs(y - 280) < 50)]) > 5 * np.median(travel[y > 400])
assert points.shape[1] < len(trajectories.points[0])
