"""Paper A (Romero and Bobick): yaw from templates. It takes arrays, and reads no file.

The paper's stages, in its order:

    edges       the crop: a square about the head's edges (section 4.1)
    stages      the sample: that square's grey pixels
    templates   five mean templates, and a sample's correlation with each
    rbfn        from five responses to an angle (section 4.2)
    kalman      the two filters (section 4.3)
    filtering   the way from responses through those filters
    model       all of them joined; `PAPER` is the published choice

`overhead` and `tuning` are how the paper got its labels and settings. `gradients`, `whitening` and
`smoothing` are ours.
"""

from workbench.yaw import (
    boxes,
    edges,
    gradients,
    kalman,
    overhead,
    rbfn,
    scores,
    stages,
    templates,
    tuning,
    whitening,
)
from workbench.yaw.model import PAPER

__all__ = [
    "PAPER",
    "boxes",
    "edges",
    "gradients",
    "kalman",
    "overhead",
    "rbfn",
    "scores",
    "stages",
    "templates",
    "tuning",
    "whitening",
]
