"""Controls wired to a computation and a plot. Each panel is one call in a notebook."""

from workbench.panels.cropping import BlueScreen as BlueScreen
from workbench.panels.cropping import EdgeCropper as EdgeCropper
from workbench.panels.door import Door as Door
from workbench.panels.events import EventFinder as EventFinder
from workbench.panels.exercises import check as check
from workbench.panels.exercises import check_exercise as check_exercise
from workbench.panels.exercises import checks as checks
from workbench.panels.motion import PatchFollower as PatchFollower
from workbench.panels.motion import ToyHead as ToyHead
from workbench.panels.openset import OpenSetTest as OpenSetTest
from workbench.panels.ownface import OwnFace as OwnFace
from workbench.panels.ownvideo import OwnVideo as OwnVideo
from workbench.panels.people import Reception as Reception
from workbench.panels.recognition import RecognitionTest as RecognitionTest
from workbench.panels.rotation import RotationTuner as RotationTuner
from workbench.panels.scrubber import Scrubber as Scrubber
from workbench.panels.stresses import StressTest as StressTest
from workbench.panels.sweeps import SweepMap as SweepMap
from workbench.panels.templates import TemplateBrowser as TemplateBrowser
from workbench.panels.tuners import FilterTuner as FilterTuner
from workbench.panels.tuners import RBFNTuner as RBFNTuner
from workbench.panels.webcam import Webcam as Webcam
