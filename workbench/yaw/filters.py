"""The two filters (paper A, section 4.3), and their forms without lag for a whole recording.

Times are in seconds. The paper's eta and beta are per frame at 15 frames a second, so the filters
count time in such frames, and one setting smooths alike at any frame rate. NaN marks a missing
frame, going in and coming out.
"""

import numpy as np
from scipy.linalg import solveh_banded

ETA = 3.1e-6
BETA = 0.7
PAPER_FPS = 15.0
SHORTEST_STEP = 0.03  # paper frames (2 ms): browsers write repeated timestamps
QUIETEST = 1e-10  # added to R's variances, since noise-free training leaves R singular


class KalmanFilter:
    """Follows k responses as a point with a velocity: the state y is [position, velocity].

    After each `step`, y, P (its covariance) and K (the gain) are there to inspect.
    """

    def __init__(self, R: np.ndarray, eta: float = ETA) -> None:
        k = self.k = len(R)
        self.R = R + QUIETEST * np.eye(k)
        self.H = np.eye(k, 2 * k)
        self.Q = eta * np.diag([0.0] * k + [1.0] * k)
        self.y = np.zeros(2 * k)
        self.P = np.eye(2 * k)
        self.K = np.zeros((2 * k, k))
        self.time: float | None = None

    def step(self, z: np.ndarray, time: float) -> np.ndarray:
        """Take one frame's responses z (k,) and return them filtered."""
        missing = np.isnan(z).any()
        if self.time is not None:
            self.predict((time - self.time) * PAPER_FPS)
            self.time = time
        elif not missing:
            self.y[: self.k], self.time = z, time
        if missing:
            return np.full(self.k, np.nan)
        self.update(z)
        return self.H @ self.y

    def predict(self, dt: float) -> None:
        F = np.eye(2 * self.k) + dt * np.eye(2 * self.k, k=self.k)
        self.y = F @ self.y  #                        y = F y
        self.P = F @ self.P @ F.T + dt * self.Q  #    P = F P F' + Q

    def update(self, z: np.ndarray) -> None:
        H, P, R = self.H, self.P, self.R
        K = self.K = np.linalg.solve(H @ P @ H.T + R, H @ P).T  # K = P H' (H P H' + R)^-1
        self.y = self.y + K @ (z - H @ self.y)  #                 y = y + K (z - H y)
        A = np.eye(2 * self.k) - K @ H
        self.P = A @ P @ A.T + K @ R @ K.T  #                     P = (I - K H) P, kept symmetric


class RunningAverage:
    """theta = beta theta + (1 - beta) measured, equation 5."""

    def __init__(self, beta: float = BETA) -> None:
        self.beta = beta
        self.theta = 0.0
        self.time: float | None = None

    def step(self, measured: float, time: float) -> float:
        """Take one frame's yaw and return it filtered. The past fades with the time gone by."""
        if np.isnan(measured):
            return np.nan
        if self.time is None:
            keep = 0.0
        else:
            keep = self.beta ** max((time - self.time) * PAPER_FPS, SHORTEST_STEP)
        self.theta, self.time = keep * self.theta + (1 - keep) * measured, time
        return self.theta


def kalman_filter(z: np.ndarray, times: np.ndarray, R: np.ndarray, eta: float = ETA) -> np.ndarray:
    """Filter responses (n, k), each frame from the past alone."""
    kalman = KalmanFilter(R, eta)
    return np.reshape([kalman.step(*frame) for frame in zip(z, times, strict=True)], z.shape)


def running_average(yaw: np.ndarray, times: np.ndarray, beta: float = BETA) -> np.ndarray:
    """Filter yaw (n,), each frame from the past alone."""
    average = RunningAverage(beta)
    return np.array([average.step(*frame) for frame in zip(yaw, times, strict=True)])


def two_way_average(yaw: np.ndarray, times: np.ndarray, beta: float = BETA) -> np.ndarray:
    """The mean of the running average forwards and backwards, whose lags cancel."""
    backwards = running_average(yaw[::-1], -times[::-1], beta)[::-1]
    return (running_average(yaw, times, beta) + backwards) / 2


def kalman_smoother(
    z: np.ndarray, times: np.ndarray, R: np.ndarray, eta: float = ETA
) -> np.ndarray:
    """Filter responses (n, k), each frame from the past and the future, so without lag.

    Under the Kalman filter's own model, the likeliest path x minimises

        sum (z - x)' R^-1 (z - x)  +  sum |change of velocity|^2 / (eta dt).

    Along each of R's principal axes that is one linear system with five diagonals. Solving it
    gives the Rauch-Tung-Striebel smoother's answer with no loop over the frames.
    """
    seen = ~np.isnan(z[:, 0])
    if seen.sum() < 3:
        return z.copy()
    dt = np.maximum(np.diff(times[seen]) * PAPER_FPS, SHORTEST_STEP)
    before, after = 1 / dt[:-1], 1 / dt[1:]
    change = (before, -before - after, after)  # of velocity, as weights on three positions
    cost = 2 / (eta * (dt[:-1] + dt[1:]))
    bending = np.zeros((3, len(dt) + 1), order="F")  # the main diagonal and the two below it
    for i in range(3):
        for j in range(i, 3):
            bending[j - i, i : i + len(cost)] += cost * change[i] * change[j]

    variances, axes = np.linalg.eigh(R)
    paths = axes.T @ z[seen].T
    for path, variance in zip(paths, variances + QUIETEST, strict=True):
        system = variance * bending
        system[0] += 1
        path[:] = solveh_banded(system, path, lower=True, overwrite_ab=True, check_finite=False)
    smooth = np.full(z.shape, np.nan)
    smooth[seen] = paths.T @ axes.T
    return smooth
