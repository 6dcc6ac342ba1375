# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["mediapipe==0.10.21"]
# ///
"""Print Face Mesh's seconds for each line of input: a number of faces, and a .npy of frames."""

import sys
import time

import mediapipe
import numpy as np

for line in sys.stdin:
    faces, file = line.strip().split(maxsplit=1)
    frames = np.load(file)
    with mediapipe.solutions.face_mesh.FaceMesh(max_num_faces=int(faces)) as mesh:
        mesh.process(frames[0])
        start = time.perf_counter()
        for frame in frames:
            mesh.process(frame)
        print(time.perf_counter() - start, flush=True)
