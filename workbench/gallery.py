"""The default recogniser: the tracker's yaw indexes views, and the door compares them."""

import sqlite3
import warnings
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from workbench.errors import InputError
from workbench.media.base import Clip
from workbench.media.clips import Source, open_clip
from workbench.recognition import enrolment, networks, store
from workbench.recognition.descriptor import Recogniser, recogniser_of
from workbench.recognition.door import Match, decide
from workbench.recognition.index import Described, Index
from workbench.recognition.views import choose_frames, upright_crop
from workbench.rotation.matching import Faces
from workbench.tracking.methods import Model
from workbench.tracking.observing import Point
from workbench.tracking.pipelines import track
from workbench.tracking.tracks import Track
from workbench.yaw.boxes import Box
from workbench.yaw.templates import unit_length

LONGEST_NAME = 1000

View = tuple[float, bytes]  # its yaw, and its descriptor as it is stored


def find_faces(
    source: Source, fps: float | None = None, point: Point | None = None, model: Model = None
) -> Faces:
    """A few views by angle of the head that `track` follows, in a video or in photos."""
    clip = open_clip(source, fps=fps)
    len(clip)  # keeps a generator's frames, which are read twice
    return faces_in(clip, track(clip, point=point, model=model))


def faces_in(clip: Clip, found: Track) -> Faces:
    """The same, for a head that has been tracked already."""
    yaw = np.where(np.isfinite(found.boxes[:, 0]), found.yaw, np.nan)
    if np.isnan(yaw).all():
        raise InputError(f"{clip.name}: no face found; use a clip or photo that shows one clearly")
    frames = choose_frames(yaw, found.confidence)
    boxes, lean = found.boxes.tolist(), found.head.lean
    crops = [upright_crop(clip[frame], Box(*boxes[frame]), lean[frame]) for frame in frames]
    return Faces(found.yaw[frames], np.array(crops), frames, clip.files)


@dataclass
class _Contents:
    """What has been read from a gallery's file."""

    state: tuple[int, int] | None = None  # the file's time and size then
    network: str | None = None
    names: list[str] = field(default_factory=list)
    indexes: dict[str, Index | None] = field(default_factory=dict)  # by the recogniser's name


class Gallery:
    """People's faces in one SQLite file, which is made when the first of them is enrolled.

    A `source` is anything `track` takes, or `Faces` already found. `network` is "sface", an ONNX
    file or "built-in", and the gallery remembers it. There is no liveness check: a photo of a
    person passes for them, so this is for study and not for locks.
    """

    def __init__(self, path: str | Path, network: str | Path | None = None) -> None:
        self.path = Path(path).expanduser().absolute()
        self._asked = None if network is None else networks.reference(network)
        self._kept: _Contents | None = None
        self._last: tuple[str, list[bytes]] | None = None  # the name and crops that `enroll` added
        stored = self._contents().network  # refuses a wrong file now, and not after a long video
        if self._asked and stored:
            if self._asked != stored:
                with store.writing(self.path) as database:
                    _change_network(database, self._asked)
            self._asked = self._kept = None

    def __repr__(self) -> str:
        return f"<Gallery {self.path.name!r}: {len(self.names)} people>"

    @property
    def names(self) -> list[str]:
        """Everyone enrolled, sorted."""
        return list(self._contents().names)

    @property
    def network(self) -> str:
        """What describes the views: "built-in", "sface" or the path of an ONNX file."""
        return self._asked or self._contents().network or networks.BUILT_IN

    @property
    def recogniser(self) -> Recogniser:
        return recogniser_of(self.network)

    def enroll(self, name: str, source: Source | Faces, fps: float | None = None) -> int:
        """Add views of a person, new or known. Returns how many views were added.

        It warns of angles at which the person still has no view.
        """
        name, recogniser = _checked(name), self.recogniser
        faces = _faces(source, fps)
        crops = [_compress(crop) for crop in faces.crops]
        pairs = zip(crops, faces.angles.tolist(), strict=True)
        views = {jpeg: (yaw, _describe(recogniser, jpeg, yaw)) for jpeg, yaw in pairs}
        _check_one_person(faces, _together([views[jpeg] for jpeg in crops]), recogniser)
        with store.writing(self.path, create=True) as database:
            own = database.execute("SELECT crop, yaw FROM views WHERE name = ?", [name]).fetchall()
            for row in own:
                views.pop(row["crop"], None)
            for jpeg, (yaw, descriptor) in views.items():
                values = [name, yaw, jpeg, recogniser.name, descriptor]
                database.execute("INSERT INTO views VALUES (NULL, ?, ?, ?, ?, ?)", values)
            _change_network(database, self._asked or store.network(database))
        if views or (self._last and self._last[0] != name):  # The same again changes nothing.
            self._last = (name, list(views)) if views else None
        self._asked = self._kept = None
        if angles := enrolment.lacking(np.append(faces.angles, [row["yaw"] for row in own])):
            near = " or ".join(f"{angle}°" for angle in angles)
            remedy = "enroll a slow turn from the front to one side too"
            warnings.warn(f"{name} has no view near {near}; {remedy}", stacklevel=2)
        return len(views)

    def undo(self) -> str:
        """Remove the views that this object's last `enroll` added, unless `forget` came after it.

        Returns that person's name.
        """
        if self._last is None:
            raise InputError(f"{self.path}: there is nothing to undo; use forget to remove someone")
        name, crops = self._last
        with store.writing(self.path) as database:
            for jpeg in crops:
                database.execute("DELETE FROM views WHERE name = ? AND crop = ?", [name, jpeg])
        self._last = self._kept = None
        store.rebuild(self.path)
        return name

    def forget(self, name: str) -> None:
        """Remove a person, leaving none of their bytes in the file."""
        name = _checked(name)
        with store.writing(self.path) as database:
            if not database.execute("DELETE FROM views WHERE name = ?", [name]).rowcount:
                raise InputError(f"{self.path}: nobody is enrolled as {name!r}; check the spelling")
        self._last = self._kept = None
        store.rebuild(self.path)

    def identify(self, source: Source | Faces, fps: float | None = None) -> Match:
        """Who this is: `match.name` or None, `match.near_miss` and `match.ranking`."""
        recogniser = self.recogniser
        index = self._read(recogniser)  # a mistyped path is an error, not a stranger
        faces = _faces(source, fps)
        if index is None:
            return Match(None, [], [], [])
        return decide(index, recogniser.describe(faces), recogniser.strangers)

    def _contents(self) -> _Contents:
        """What the file holds. It is checked and read again only if it has changed."""
        if not self.path.exists():
            return _Contents()
        status = self.path.stat()
        state = status.st_mtime_ns, status.st_size
        if self._kept is None or self._kept.state != state:
            with store.reading(self.path) as database:
                rows = database.execute("SELECT DISTINCT name FROM views")
                names = sorted({store.one_spelling(row["name"]) for row in rows})
                network = store.network(database) if status.st_size else None
            self._kept = _Contents(state, network, names)
        return self._kept

    def _read(self, recogniser: Recogniser) -> Index | None:
        """Everyone's descriptors. None for nobody."""
        indexes = self._contents().indexes
        if recogniser.name not in indexes:
            people = defaultdict(list)
            with store.reading(self.path) as database:
                for row in database.execute("SELECT * FROM views"):
                    people[store.one_spelling(row["name"])].append(_view(recogniser, row))
                described = {name: _together(views) for name, views in people.items()}
                indexes[recogniser.name] = Index(described) if people else None
        return indexes[recogniser.name]


def _change_network(database: sqlite3.Connection, network: str) -> None:
    """Make a network the gallery's, and describe with it every view that another described."""
    recogniser = recogniser_of(network)
    database.execute("UPDATE network SET reference = ?", [network])
    stale = database.execute("SELECT * FROM views WHERE recogniser != ?", [recogniser.name])
    for row in stale.fetchall():
        values = [recogniser.name, _describe(recogniser, row["crop"], row["yaw"]), row["id"]]
        database.execute("UPDATE views SET recogniser = ?, descriptor = ? WHERE id = ?", values)


def _view(recogniser: Recogniser, row: sqlite3.Row) -> View:
    """A stored view's yaw and descriptor, made afresh from its crop if another network made it."""
    fresh = row["recogniser"] == recogniser.name
    stored = row["descriptor"] if fresh else _describe(recogniser, row["crop"], row["yaw"])
    return row["yaw"], stored


def _together(views: list[View]) -> Described:
    yaw, stored = zip(*views, strict=True)
    descriptors = [np.frombuffer(each, np.int8) for each in stored]
    return Described(np.array(yaw, float), unit_length(np.array(descriptors, np.float32)))


def _describe(recogniser: Recogniser, jpeg: bytes, yaw: float) -> bytes:
    """A stored crop's descriptor as it is stored: its direction, in int8."""
    crop = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB) if jpeg else None
    if crop is None:
        raise sqlite3.DataError
    vector = recogniser.descriptor(crop, yaw)
    return np.round(127 * vector / (np.abs(vector).max() + 1e-9)).astype(np.int8).tobytes()


def _check_one_person(photos: Faces, described: Described, recogniser: Recogniser) -> None:
    if photos.files and len(odd := enrolment.odd_ones(described, recogniser.strangers)):
        files = ", ".join(photos.files[frame] for frame in photos.frames[odd][:5])
        remedy = "take out the photos of other people, or enroll each photo alone"
        raise InputError(f"{files}: not the same face as in the other photos; {remedy}")


def _checked(name: str) -> str:
    """A person's name, as it is stored."""
    if not isinstance(name, str) or not name.strip() or len(name) > LONGEST_NAME:
        raise InputError(f"{name!r:.40} is no name; give text of 1 to {LONGEST_NAME} characters")
    if name != name.encode(errors="replace").decode():
        raise InputError(f"{name!r} is not valid Unicode; check the terminal's encoding")
    return store.one_spelling(name)


def _faces(source: Source | Faces, fps: float | None) -> Faces:
    if not isinstance(source, Faces):
        return find_faces(source, fps)
    if fps is not None:
        raise InputError("these faces are already found, so fps does nothing; leave it out")
    return source


def _compress(crop: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", crop[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()
