"""Our Kalman filter, whose process noise follows the motion: calm at rest, and quick in a shake.

It is for values that move about 0.02 when the head turns one degree, as a unit vector does.
"""

import math

import numpy as np

from workbench.yaw.kalman import PAPER_FPS, KalmanFilter, paper_frames
from workbench.yaw.smoothing import SHORTEST_STEP, likeliest_path

BRISK = 0.02  # the acceleration, in such values and paper frames, that doubles the process noise
INNOVATION = 0.024  # and live, the size of the recent innovations that does
MEMORY = 0.15  # seconds over which the motion is judged
COASTING = 1.3  # paper frames in which a velocity fades, so that the live filter cannot overshoot
FREEZE = 0.5  # seconds; a picture that is repeated for longer is taken to be of a head at rest
FIRST_GUESS = 30  # times eta: the smoother starts loose, so that its first path shows a shake


class AdaptiveFilter(KalmanFilter):
    """The larger its recent innovations (measured less predicted), the more noise it allows."""

    innovations = 0.0  # their recent mean square

    def predict(self, dt: float, z: np.ndarray) -> None:
        dt, k = max(dt, SHORTEST_STEP), self.k
        fading = np.array([1.0] * k + [math.exp(-dt / COASTING)] * k)  # of positions, velocities
        F = self.I + dt * self.D
        self.y = F.dot(fading * self.y)

        innovation = z - self.y[:k]
        keep = math.exp(-dt / PAPER_FPS / MEMORY)
        self.innovations = keep * self.innovations + (1 - keep) * float(innovation.dot(innovation))
        Q = dt * (1 + self.innovations / INNOVATION**2) * self.Q
        self.P = F.dot(fading * self.P * fading[:, None] + Q).dot(F.T)


def adaptive_filter(
    z: np.ndarray, times: np.ndarray, R: np.ndarray, eta: float, causal: bool = False
) -> np.ndarray:
    """Filter a recording's values (n, k). Here eta is the process noise of a head at rest.

    Unless it is `causal`, the likeliest path is found three times, with more noise where the last
    one bent.
    """
    if causal:
        return AdaptiveFilter(R, eta)(z, times)
    z, dt = without_freezes(z, times), paper_frames(times)
    seconds = np.cumsum(dt[:-1]) / PAPER_FPS
    first = np.searchsorted(seconds, seconds - MEMORY)
    last = np.searchsorted(seconds, seconds + MEMORY)
    path = likeliest_path(z, dt, R, eta * FIRST_GUESS)
    for _ in range(2):
        acceleration = np.diff(np.diff(path.T) / dt) * 2 / (dt[:-1] + dt[1:])
        total = np.append(0, np.cumsum((acceleration**2).sum(axis=0)))
        nearby = (total[last] - total[first]) / (last - first)  # the mean within MEMORY
        path = likeliest_path(z, dt, R, eta * (1 + nearby / BRISK**2))
    return path


def without_freezes(z: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Values (n, k), with those that only repeat the last on a line to the next new one.

    Video calls and cheap cameras repeat frames, and the head moves on meanwhile.

    >>> without_freezes(np.array([[0.0], [0], [0], [6]]), np.arange(4) / 30).ravel()
    array([0., 2., 4., 6.])
    """
    new = np.append(True, np.diff(z, axis=0).any(axis=1))
    next_new = np.append(times[new], np.inf)[new.cumsum()]
    known = new | (next_new - times > FREEZE)
    lines = [np.interp(times, times[known], column) for column in z[known].T]
    return np.where(known[:, None], z, np.transpose(lines))
