"""Paper A's two filters (section 4.3), and ours, whose process noise follows the motion.

Each is a class that takes one frame at a time, which is the one to read first, and a quicker
function that takes a whole recording. With `causal=False` the function also uses the future, and
does not lag.

Times are in seconds. The paper's eta and beta are per frame at 15 frames a second, so the filters
count time in such frames, and one setting smooths alike at any frame rate. NaN marks a missing
frame, going in and coming out.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from workbench.errors import InputError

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
    return _along_axes(_follow if causal else _smooth, z, times, R, eta, adaptive=False)


def adaptive_filter(
    z: np.ndarray, times: np.ndarray, R: np.ndarray, eta: float, causal: bool = False
) -> np.ndarray:
    """Our filter, on responses (n, k). Here eta is the process noise of a head at rest."""
    return _along_axes(_follow if causal else _smooth, z, times, R, eta, adaptive=True)


def running_average(
    yaw: np.ndarray, times: np.ndarray, beta: float = BETA, causal: bool = True
) -> np.ndarray:
    """The paper's second filter, on yaw (n,), or on each column of (n, m).

    Run forwards and backwards, its lags cancel.

    >>> running_average(np.array([0.0, 10, 10]), np.arange(3) / 15).round(1)
    array([0. , 3. , 5.1])
    """

    def average(yaw: np.ndarray, times: np.ndarray) -> np.ndarray:
        keep = beta ** np.maximum(np.diff(times) * PAPER_FPS, SHORTEST_STEP)
        forwards = _fading_mean(yaw, keep)
        if causal:
            return forwards
        backwards = _fading_mean(yaw[::-1], keep[::-1])[::-1]
        return (forwards + backwards) / 2

    return skipping_gaps(average, yaw, times)


def skipping_gaps(run: Callable, values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Give a filter the frames that have values. The others stay NaN."""
    known = np.isfinite(values if values.ndim == 1 else values[:, 0])
    if not known.any():
        return np.full(values.shape, np.nan)
    if known.all():
        return run(values, times)
    filtered = np.full(values.shape, np.nan)
    filtered[known] = run(values[known], times[known])
    return filtered


def _fading_mean(yaw: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """Equation 5 for every frame at once: a linear system with two diagonals.

    theta[t] - keep theta[t - 1] = (1 - keep) yaw[t]
    """
    above = np.ones((2, len(yaw)), order="F")  # the transposed system, which LAPACK solves sooner
    above[0, 1:] = -keep
    taken = yaw.T * np.append(1, 1 - keep)
    return lapack.dtbtrs(above, taken.T, trans="T", diag="U", overwrite_b=True)[0]


def _along_axes(
    run: Callable, z: np.ndarray, times: np.ndarray, R: np.ndarray, eta: float, adaptive: bool
) -> np.ndarray:
    """Along R's principal axes the noises are independent, so that no matrices are needed."""
    variances, axes = np.linalg.eigh(R)

    def turned(z: np.ndarray, times: np.ndarray) -> np.ndarray:
        dt = np.diff(times) * PAPER_FPS
        return run(axes.T @ z.T, dt, variances + QUIETEST, eta, adaptive).T @ axes.T

    return skipping_gaps(turned, z, times)


def _follow(z: np.ndarray, dt: np.ndarray, r: np.ndarray, eta: float, adaptive: bool) -> np.ndarray:
    """What the two classes give for z (k, n) with variances r (k,), but ten times as quickly.

    Each axis has a position x and a velocity v, whose covariance P is [[a, b], [b, c]].
    """
    if adaptive:
        dt = np.append(0, np.maximum(dt, SHORTEST_STEP))
        noises, fadings = eta * dt, np.exp(-dt / COASTING)
    else:  # The paper adds its noise after a step, which is the same as before the next one.
        dt = np.append(0, dt)
        noises, fadings = eta * np.append(0, dt[:-1]), np.ones(len(dt))
    keeps = np.exp(-dt / PAPER_FPS / MEMORY)
    frames = zip(*(values.tolist() for values in (z.T, dt, noises, fadings, keeps)), strict=True)

    states = [(x, 0.0, 1.0, 0.0, 1.0, R) for x, R in zip(z[:, 0].tolist(), r.tolist(), strict=True)]
    surprise, path = 0.0, []
    for measured, step, noise, fading, keep in frames:
        if adaptive:
            predicted = [x + step * fading * v for x, v, _, _, _, _ in states]
            surprise = keep * surprise + (1 - keep) * math.dist(measured, predicted) ** 2
            noise *= 1 + surprise / BRISK**2
        for axis, (x, v, a, b, c, R) in enumerate(states):
            v, b, c = fading * v, fading * b, fading * fading * c + noise
            x += step * v  #                          y = F y
            a += step * (b + b + step * c)  #         P = F P F'
            b += step * c
            Kx, Kv = a / (a + R), b / (a + R)  #      K = P H' (H P H' + R)^-1
            miss = measured[axis] - x
            x += Kx * miss  #                         y = y + K (z - H y), and P = (I - K H) P
            states[axis] = x, v + Kv * miss, Kx * R, Kv * R, c - Kv * b, R
            path.append(x)
    return np.array(path).reshape(-1, len(z)).T


def _smooth(z: np.ndarray, dt: np.ndarray, r: np.ndarray, eta: float, adaptive: bool) -> np.ndarray:
    """The likeliest path. Ours is found twice again, with more noise where the last one bent."""
    if len(dt) < 2:
        return z
    dt = np.maximum(dt, SHORTEST_STEP)
    if not adaptive:
        return likeliest_path(z, dt, r, eta)
    seconds = np.cumsum(dt[:-1]) / PAPER_FPS
    first = np.searchsorted(seconds, seconds - MEMORY)
    last = np.searchsorted(seconds, seconds + MEMORY)
    path = likeliest_path(z, dt, r, eta * FIRST_GUESS)
    for _ in range(2):
        total = np.append(0, np.cumsum(_briskness(path, dt)))
        nearby = (total[last] - total[first]) / (last - first)  # the mean within MEMORY
        path = likeliest_path(z, dt, r, eta * (1 + nearby))
    return path


def _briskness(path: np.ndarray, dt: np.ndarray) -> np.ndarray:
    """(acceleration / BRISK)^2 at each inner point (n - 2,) of a path (k, n)."""
    change = np.diff(np.diff(path) / dt)  # of velocity
    return (change**2).sum(axis=0) * (2 / BRISK / (dt[:-1] + dt[1:])) ** 2


def likeliest_path(
    z: np.ndarray, dt: np.ndarray, r: np.ndarray, eta: float | np.ndarray
) -> np.ndarray:
    """The Rauch-Tung-Striebel smoother's answer for z (k, n) at steps dt (n - 1,), with no loop.

    Under the Kalman filter's own model, the likeliest path x on an axis of variance r minimises

        sum (z - x)^2 / r  +  sum (change of velocity)^2 / (eta dt).

    That is a linear system with five diagonals, and the k axes' systems are solved end to end.
    """
    before, after = 1 / dt[:-1], 1 / dt[1:]
    change = (before, -before - after, after)  # of velocity, as weights on three positions
    cost = 2 / (eta * (dt[:-1] + dt[1:]))
    bending = np.zeros((z.shape[1], 3))  # the main diagonal and the two below it
    for i in range(3):
        for j in range(i, 3):
            bending[i : i + len(cost), j - i] += cost * change[i] * change[j]
    system = np.outer(r, bending).reshape(-1, 3).T
    system[0] += 1
    _, path, failed = lapack.dpbsv(system, z.ravel(), lower=True, overwrite_ab=True)
    if failed:
        raise InputError(f"eta={np.min(eta):.2g} is too small to compute with; give 1e-12 or more")
    return path.reshape(z.shape)
