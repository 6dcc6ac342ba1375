"""What the two small networks take in and give out. The fitting code shares these definitions."""

from pathlib import Path

import cv2
import numpy as np

# The scanner marks likely heads all over a picture.
STRIDE = 8  # pixels between its answers
SCAN_SIZE = 28.0  # pixels; it knows boxes from 0.7 to 1.4 times this

# The inspector looks closely at one box.
PATCH = 48  # pixels on a side
MARGIN = 1.25  # the patch's side over the box's

# Both give these: the log-odds of a head; then, in units of the box looked at, the shift to the
# head's centre and the logarithm of its size.
HEAD, SHIFT_X, SHIFT_Y, LOG_SIZE = range(4)
# The inspector adds the roll in radians, the logarithm of the yaw error in degrees that it
# expects, and the features: units that each learn to fire most at one of the PREFERRED angles.
ROLL, LOG_ERROR = 4, 5
PREFERRED = np.linspace(-120, 120, 9)
FEATURES = slice(6, 6 + len(PREFERRED))
FEATURES_NAME = "yaw-bells-1"  # saved models depend on the features' meaning, by this name
NOSE = slice(FEATURES.stop, FEATURES.stop + 3)  # the direction in which the nose points


def mirrored(output: np.ndarray) -> np.ndarray:
    """What the inspector's output for a patch says about that patch's mirror image."""
    other = output.copy()
    other[[SHIFT_X, ROLL, NOSE.start]] *= -1
    other[FEATURES] = output[FEATURES][::-1]
    return other


def standardise(patch: np.ndarray) -> np.ndarray:
    """Give a grey patch mean 0 and deviation about 1, so that exposure does not matter."""
    mean, deviation = (value.item() for value in cv2.meanStdDev(patch))
    return (patch.astype(np.float32) - mean) / (deviation + 2)


def local_contrast(grey: np.ndarray) -> np.ndarray:
    """`standardise` each pixel against its own neighbourhood, for a whole picture."""
    values = grey.astype(np.float32)
    values -= cv2.blur(values, (25, 25))
    return values / (cv2.blur(np.abs(values), (25, 25)) + 3)


class Network:
    """An ONNX file, run by OpenCV. One thread at a time may use it."""

    def __init__(self, path: Path) -> None:
        self.net = cv2.dnn.readNetFromONNX(np.fromfile(path, np.uint8))

    def __call__(self, picture: np.ndarray) -> np.ndarray:
        self.net.setInput(picture[None, None])
        return self.net.forward()[0].copy()
