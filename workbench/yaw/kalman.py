"""Paper A's two filters (section 4.3).

Times are in seconds. The paper's eta and beta are per frame at 15 frames a second, so the filters
count time in such frames, and one setting smooths alike at any frame rate.
"""

import numpy as np
from scipy.linalg import lapack

from workbench.yaw.smoothing import QUIETEST, SHORTEST_STEP, likeliest_path

ETA = 3.1e-6
BETA = 0.7
PAPER_FPS = 15.0


class KalmanFilter:
    """Follows k responses as a point with a velocity: the state y is [position, velocity].

    R (k, k) is the responses' noise, and eta the velocity's. After each `step`, y, P (its
    covariance) and K (the gain) are there to inspect.
    """

    def __init__(self, R: np.ndarray, eta: float = ETA) -> None:
        k = self.k = len(R)
        self.R = R + QUIETEST * np.eye(k)
        self.I = np.eye(2 * k)
        self.D = np.eye(2 * k, k=k)  # adds each velocity to its position
        self.Q = eta * np.diag([0.0] * k + [1.0] * k)
        self.y = np.zeros(2 * k)
        self.P = np.eye(2 * k)
        self.time: float | None = None

    def __call__(self, z: np.ndarray, times: np.ndarray) -> np.ndarray:
        """`step` through the next frames' responses (n, k)."""
        return np.array(list(map(self.step, z, times.tolist())))

    def step(self, z: np.ndarray, time: float) -> np.ndarray:
        """Take one frame's responses z (k,) and return them filtered."""
        if self.time is None:
            self.y[: self.k] = z
        else:
            self.predict((time - self.time) * PAPER_FPS, z)
        self.time = time
        self.update(z)
        return self.y[: self.k]

    def predict(self, dt: float, z: np.ndarray) -> None:
        """Move the state on by dt paper frames. The paper's filter does not look at z for this."""
        F = self.I + dt * self.D
        self.y = F.dot(self.y)  #                            y = F y
        self.P = F.dot(self.P).dot(F.T) + dt * self.Q  #     P = F P F' + Q

    def update(self, z: np.ndarray) -> None:
        """Correct the state by z. H picks out the k positions, so here it is a slice."""
        k, HP = self.k, self.P[: self.k]
        K = self.K = lapack.dgesv(HP[:, :k] + self.R, HP)[2].T  # K = P H' (H P H' + R)^-1
        self.y = self.y + K.dot(z - self.y[:k])  #                y = y + K (z - H y)
        P = self.P - K.dot(HP)  #                                 P = (I - K H) P
        self.P = (P + P.T) / 2  #                                 which rounding leaves lopsided


def kalman_filter(
    z: np.ndarray, times: np.ndarray, R: np.ndarray, eta: float = ETA, causal: bool = True
) -> np.ndarray:
    """The paper's first filter, on a recording's responses (n, k) at times (n,)."""
    return (
        KalmanFilter(R, eta)(z, times) if causal else likeliest_path(z, paper_frames(times), R, eta)
    )


def running_average(
    yaw: np.ndarray, times: np.ndarray, beta: float = BETA, causal: bool = True
) -> np.ndarray:
    """The paper's second filter, on yaw (n,): theta = beta theta + (1 - beta) yaw, equation 5.

    Unless it is `causal`, it is run backwards too, so that the two lags cancel.

    >>> running_average(np.array([0.0, 10, 10]), np.arange(3) / 15).round(1)
    array([0. , 3. , 5.1])
    """
    keep = beta ** paper_frames(times)
    forwards = _fading_mean(yaw, keep)
    return forwards if causal else (forwards + _fading_mean(yaw[::-1], keep[::-1])[::-1]) / 2


def _fading_mean(yaw: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """Solve theta[t] - keep[t] theta[t - 1] = (1 - keep[t]) yaw[t] for every frame at once."""
    diagonals = np.ones((2, len(yaw)), order="F")
    diagonals[1, :-1] = -keep
    taken = yaw.copy()
    taken[1:] *= 1 - keep
    return lapack.dtbtrs(diagonals, taken, "L")[0]


def paper_frames(times: np.ndarray) -> np.ndarray:
    """The steps (n - 1,) between times (n,) in seconds, in frames of the paper's."""
    return np.maximum((times[1:] - times[:-1]) * PAPER_FPS, SHORTEST_STEP)
