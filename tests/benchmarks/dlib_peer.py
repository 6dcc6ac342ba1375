# /// script
# requires-python = ">=3.11"
# dependencies = ["dlib-bin", "face-recognition-models", "numpy"]
# ///
"""Print the CPU seconds that dlib's ResNet takes to describe one face that is already cropped."""

import time
from importlib.metadata import files

import dlib
import numpy as np

weights = next(file for file in files("face-recognition-models") if "resnet" in file.name)
network = dlib.face_recognition_model_v1(str(weights.locate()))
face = np.random.default_rng(0).integers(0, 256, (150, 150, 3), np.uint8)
network.compute_face_descriptor(face)
start = time.process_time()
for _ in range(20):
    network.compute_face_descriptor(face)
print((time.process_time() - start) / 20)
