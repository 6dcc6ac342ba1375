# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["mediapipe==0.10.21"]
# ///
"""For each .npy file of frames named on standard input, print Face Mesh's seconds on it."""

import sys
import time

import mediapipe
import numpy as np

for line in sys.stdin:
    frames = np.load(line.strip())
    with mediapipe.solutions.face_mesh.FaceMesh(static_image_mode=False) as mesh:
        mesh.process(frames[0])
        start = time.perf_counter()
        for frame in frames:
            mesh.process(frame)
        print(time.perf_counter() - start, flush=True)
