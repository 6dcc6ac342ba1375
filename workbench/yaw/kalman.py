"""Paper A's two filters (section 4.3), and ours, whose process noise follows the motion.

Each is a class that takes one frame at a time, and a function that takes a whole recording. With
`causal=False` the function also uses the future, and does not lag.

Times are in seconds. The paper's eta and beta are per frame at 15 frames a second, so the filters
count time in such frames, and one setting smooths alike at any frame rate. NaN marks a missing
frame, going in and coming out.
"""

import math

import numpy as np
from scipy.linalg import solveh_banded

ETA = 3.1e-6
BETA = 0.7
PAPER_FPS = 15.0
SHORTEST_STEP = 0.03  # paper frames (2 ms): browsers write repeated timestamps
QUIETEST = 1e-10  # added to R's variances, since noise-free training leaves R singular

# Our filter. Responses have unit length, and move about 0.02 when the head turns one degree.
BRISK = 0.02  # the acceleration, in responses and paper frames, that doubles the process noise
MEMORY = 0.15  # seconds over which the motion is judged
COASTING = 1.5  # paper frames in which a velocity fades, so that the live filter cannot overshoot
FIRST_GUESS = 30  # times eta: the smoother starts loose, so that its first path shows a shake


class KalmanFilter:
    """Follows k responses as a point with a velocity: the state y is [position, velocity].

    After each `step`, y, P (its covariance) and K (the gain) are there to inspect.
    """

    def __init__(self, R: np.ndarray, eta: float = ETA) -> None:
        k = self.k = len(R)
        self.R = R + QUIETEST * np.eye(k)
        self.I = np.eye(2 * k)
        self.H = np.eye(k, 2 * k)
        self.D = np.eye(2 * k, k=k)  # adds each velocity to its position
        self.Q = eta * np.diag([0.0] * k + [1.0] * k)
        self.y = np.zeros(2 * k)
        self.P = np.eye(2 * k)
        self.K = np.zeros((2 * k, k))
        self.time: float | None = None

    def step(self, z: np.ndarray, time: float) -> np.ndarray:
        """Take one frame's responses z (k,) and return them filtered."""
        if np.isnan(z).any():
            return np.full(self.k, np.nan)
        if self.time is None:
            self.y[: self.k] = z
        else:
            self.predict((time - self.time) * PAPER_FPS, z)
        self.time = time
        self.update(z)
        return self.H @ self.y

    def predict(self, dt: float, z: np.ndarray) -> None:
        """Move the state on by dt paper frames. The paper's filter does not look at z for this."""
        F = self.I + dt * self.D
        self.y = F @ self.y  #                        y = F y
        self.P = F @ self.P @ F.T + dt * self.Q  #    P = F P F' + Q

    def update(self, z: np.ndarray) -> None:
        H, P, R = self.H, self.P, self.R
        K = self.K = np.linalg.solve(H @ P @ H.T + R, H @ P).T  # K = P H' (H P H' + R)^-1
        self.y = self.y + K @ (z - H @ self.y)  #                 y = y + K (z - H y)
        A = self.I - K @ H
        self.P = A @ P @ A.T + K @ R @ K.T  #                     P = (I - K H) P, kept symmetric


class AdaptiveFilter(KalmanFilter):
    """Ours: the more its predictions have lately missed by, the more process noise it allows."""

    surprise = 0.0  # the recent mean of the squared miss

    def predict(self, dt: float, z: np.ndarray) -> None:
        dt = max(dt, SHORTEST_STEP)
        fading = np.diag([1.0] * self.k + [math.exp(-dt / COASTING)] * self.k)
        F = self.I + dt * self.D
        self.y = F @ fading @ self.y

        miss = z - self.H @ self.y
        keep = math.exp(-dt / PAPER_FPS / MEMORY)
        self.surprise = keep * self.surprise + (1 - keep) * (miss @ miss)
        Q = self.Q * (1 + self.surprise / BRISK**2)
        self.P = F @ (fading @ self.P @ fading + dt * Q) @ F.T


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
        self.theta = keep * self.theta + (1 - keep) * measured
        self.time = time
        return self.theta


def kalman_filter(
    z: np.ndarray, times: np.ndarray, R: np.ndarray, eta: float = ETA, causal: bool = True
) -> np.ndarray:
    """The paper's first filter, on responses (n, k)."""
    if causal:
        return step_through(KalmanFilter(R, eta), z, times)
    return _smooth(z, times, R, eta, rounds=0)


def adaptive_filter(
    z: np.ndarray, times: np.ndarray, R: np.ndarray, eta: float, causal: bool = False
) -> np.ndarray:
    """Our filter, on responses (n, k). Here eta is the process noise of a head at rest."""
    if causal:
        return step_through(AdaptiveFilter(R, eta), z, times)
    return _smooth(z, times, R, eta, rounds=2)


def running_average(
    yaw: np.ndarray, times: np.ndarray, beta: float = BETA, causal: bool = True
) -> np.ndarray:
    """The paper's second filter, on yaw (n,). Run forwards and backwards, its lags cancel.

    >>> running_average(np.array([0.0, 10, 10]), np.arange(3) / 15).round(1)
    array([0. , 3. , 5.1])
    """
    forwards = step_through(RunningAverage(beta), yaw, times)
    if causal:
        return forwards
    backwards = step_through(RunningAverage(beta), yaw[::-1], -times[::-1])[::-1]
    return (forwards + backwards) / 2


def step_through(
    live: KalmanFilter | RunningAverage, values: np.ndarray, times: np.ndarray
) -> np.ndarray:
    """Give a filter every frame of a recording in turn."""
    filtered = [live.step(value, time) for value, time in zip(values, times, strict=True)]
    return np.array(filtered).reshape(values.shape)


def _smooth(z: np.ndarray, times: np.ndarray, R: np.ndarray, eta: float, rounds: int) -> np.ndarray:
    """The likeliest path, found again `rounds` times with more noise where the last one bent."""
    seen = ~np.isnan(z[:, 0])
    if seen.sum() < 3:
        return z.copy()
    dt = np.maximum(np.diff(times[seen]) * PAPER_FPS, SHORTEST_STEP)
    path = likeliest_path(z[seen], dt, R, eta * FIRST_GUESS if rounds else eta)
    for _ in range(rounds):
        path = likeliest_path(z[seen], dt, R, eta * (1 + _briskness(path, dt)))
    smooth = np.full(z.shape, np.nan)
    smooth[seen] = path
    return smooth


def _briskness(path: np.ndarray, dt: np.ndarray) -> np.ndarray:
    """At each inner point (n - 2,), the mean of (acceleration / BRISK)^2 within MEMORY of it."""
    velocity = np.diff(path, axis=0) / dt[:, None]
    acceleration = 2 * np.diff(velocity, axis=0) / (dt[:-1] + dt[1:])[:, None]
    total = np.append(0, np.cumsum(np.vecdot(acceleration, acceleration))) / BRISK**2
    seconds = np.cumsum(dt[:-1]) / PAPER_FPS
    first = np.searchsorted(seconds, seconds - MEMORY)
    last = np.searchsorted(seconds, seconds + MEMORY)
    return (total[last] - total[first]) / (last - first)


def likeliest_path(
    z: np.ndarray, dt: np.ndarray, R: np.ndarray, eta: float | np.ndarray
) -> np.ndarray:
    """The Rauch-Tung-Striebel smoother's answer for z (n, k) at steps dt (n - 1,), with no loop.

    Under the Kalman filter's own model, the likeliest path x minimises

        sum (z - x)' R^-1 (z - x)  +  sum |change of velocity|^2 / (eta dt).

    Along each of R's principal axes that is one linear system with five diagonals.
    """
    before, after = 1 / dt[:-1], 1 / dt[1:]
    change = (before, -before - after, after)  # of velocity, as weights on three positions
    cost = 2 / (eta * (dt[:-1] + dt[1:]))
    bending = np.zeros((3, len(z)), order="F")  # the main diagonal and the two below it
    for i in range(3):
        for j in range(i, 3):
            bending[j - i, i : i + len(cost)] += cost * change[i] * change[j]

    variances, axes = np.linalg.eigh(R)
    paths = axes.T @ z.T
    for path, variance in zip(paths, variances + QUIETEST, strict=True):
        system = variance * bending
        system[0] += 1
        path[:] = solveh_banded(system, path, lower=True, overwrite_ab=True, check_finite=False)
    return paths.T @ axes.T
