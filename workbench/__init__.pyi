from . import datasets, evaluation, heads, panels, plots, recognition, rotation, yaw
from .errors import InputError
from .evaluation.measured import measure
from .evaluation.sweeps import sweep
from .gallery import Gallery
from .live import LiveTracker
from .media.clips import open_clip
from .results import Estimate, Track
from .tracking import default_model, estimate, estimate_all, track, track_all
from .training import train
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
    "train",
    "yaw",
]
