from . import datasets, evaluation, heads, panels, plots, recognition, rotation, tracking, yaw
from .errors import InputError
from .evaluation.measured import measure
from .evaluation.sweeps import sweep
from .evaluation.training import train
from .gallery import Gallery
from .media.clips import open_clip
from .results import Estimate
from .tracking.live import LiveTracker
from .tracking.methods import default_model
from .tracking.pipelines import estimate, estimate_all, track, track_all
from .tracking.tracks import Track
from .yaw.model import YawModel

__version__: str

__all__ = [
    "Estimate",
    "Gallery",
    "InputError",
    "LiveTracker",
    "Track",
    "YawModel",
    "datasets",
    "default_model",
    "estimate",
    "estimate_all",
    "evaluation",
    "heads",
    "measure",
    "open_clip",
    "panels",
    "plots",
    "recognition",
    "rotation",
    "sweep",
    "track",
    "track_all",
    "tracking",
    "train",
    "yaw",
]
