"""dlib's ResNet as a descriptor. It needs the packages dlib-bin and face-recognition-models."""

from functools import cache
from importlib.metadata import files

import dlib
import numpy as np

FACE = dlib.rectangle(20, 18, 92, 90)  # where dlib's own detector would box a gallery's crop


def weights(word):
    return str(next(f for f in files("face-recognition-models") if word in f.name).locate())


@cache
def models():
    return dlib.shape_predictor(weights("_5_")), dlib.face_recognition_model_v1(weights("resnet"))


def descriptor(crop, yaw):
    landmarks, network = models()
    return np.array(network.compute_face_descriptor(crop, landmarks(crop, FACE)))
