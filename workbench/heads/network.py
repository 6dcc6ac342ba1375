"""What the two small networks take in and give out. The fitting code shares these definitions."""

import os
import threading
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

# The scanner marks likely heads all over a picture.
STRIDE = 8  # pixels between its answers
SCAN_SIZE = 28.0  # pixels; it knows boxes from 0.7 to 1.4 times this

# The inspector looks closely at one box, turned so that the head is about upright.
PATCH = 48  # pixels on a side
MARGIN = 1.25  # the patch's side over the box's

# Both give these: the log-odds of a head; in units of the box looked at, the shift to the head's
# centre and the logarithm of its size; and the x and y of the head's `up` axis.
HEAD, SHIFT_X, SHIFT_Y, LOG_SIZE, UP_X, UP_Y = range(6)
# The inspector completes that axis. It adds the `nose` axis, the x and y of five landmarks in
# units of the box, and the logarithm of the error in degrees that it expects of an angle.
UP, NOSE, LANDMARKS, LOG_ERROR = slice(4, 7), slice(7, 10), slice(10, 20), 20
MIRRORED_LANDMARKS = [1, 0, 2, 4, 3]


def mirrored(output: np.ndarray) -> np.ndarray:
    """What the inspector's output for a patch says about that patch's mirror image."""
    other = output.copy()
    other[[SHIFT_X, UP.start, NOSE.start]] *= -1
    other[LANDMARKS] = (output[LANDMARKS].reshape(5, 2)[MIRRORED_LANDMARKS] * [-1, 1]).ravel()
    return other


def standardise(patch: np.ndarray) -> np.ndarray:
    """Give a grey patch mean 0 and deviation about 1, so that exposure does not matter."""
    mean, deviation = cv2.meanStdDev(patch)
    return (patch - np.float32(mean.item())) / (deviation.item() + 2)


def local_contrast(grey: np.ndarray) -> np.ndarray:
    """`standardise` each pixel of a uint8 picture against its own neighbourhood."""
    mean = cv2.blur(grey, (25, 25))
    deviation = cv2.blur(cv2.absdiff(grey, mean), (25, 25))
    return cv2.subtract(grey, mean, dtype=cv2.CV_32F) / (deviation + np.float32(3))


class Network:
    """An ONNX file, run on one core: it is too small to gain from more. Threads may share it.

    ONNX Runtime runs it, or the slower OpenCV on a computer for which that has no wheels.
    """

    def __init__(self, path: Path) -> None:
        self.session = None
        if find_spec("onnxruntime"):
            os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read as the library loads.
            import onnxruntime

            onnxruntime.disable_telemetry_events()  # in case the user's program loaded it first
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            options.log_severity_level = 4  # errors are raised, and need not be printed too
            options.enable_mem_pattern = False  # it would plan afresh for every size of picture
            self.session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
            self.input = self.session.get_inputs()[0].name
        else:
            self.net = cv2.dnn.readNetFromONNX(np.fromfile(path, np.uint8))
            self.lock = threading.Lock()

    def __call__(self, picture: np.ndarray) -> np.ndarray:
        """The answer for one picture: (h, w) grey, or (3, h, w)."""
        batch = picture.reshape(1, -1, *picture.shape[-2:])
        if self.session:
            return self.session.run(None, {self.input: batch})[0][0]
        with self.lock:
            self.net.setInput(batch)
            return self.net.forward()[0].copy()
