"""The default recogniser: the tracker's yaw indexes views, and the door compares them."""

import sqlite3
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from workbench.errors import InputError
from workbench.heads.boxes import Box
from workbench.media.clips import Clip, open_clip
from workbench.observing import Point
from workbench.recognition import store
from workbench.recognition.descriptor import Recogniser, default_recogniser, to_bytes
from workbench.recognition.door import Match, decide
from workbench.recognition.index import Index
from workbench.recognition.views import Faces, choose_frames, upright_crop
from workbench.results import Track
from workbench.tracking import Model, track

LONGEST_NAME = 1000


def find_faces(
    source: Any, fps: float | None = None, point: Point | None = None, model: Model = None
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
    return views_of(clip, found, choose_frames(yaw, found.confidence))


def views_of(clip: Clip, found: Track, frames: np.ndarray) -> Faces:
    """Upright crops of the tracked head in some frames."""
    boxes, lean = found.boxes.tolist(), found.head.lean
    crops = [upright_crop(clip[frame], Box(*boxes[frame]), lean[frame]) for frame in frames]
    return Faces(found.yaw[frames], np.array(crops), frames)


class Gallery:
    """People's faces in one SQLite file, which is made when the first of them is enrolled.

    A `source` is anything `track` takes, or `Faces` already found. There is no liveness check: a
    photo of a person passes for them, so this is for study and not for locks.
    """

    def __init__(self, path: str | Path, recogniser: Recogniser | None = None) -> None:
        self.path = Path(path).expanduser().absolute()
        self.recogniser = recogniser or default_recogniser()
        if not isinstance(self.recogniser, Recogniser):
            raise InputError(f"{path}: cannot store a descriptor of your own; try it in `evaluate`")
        self._index: Index | None = None
        self._indexed: tuple[int, int] | None = None  # the file's time and size when it was read
        self._last: tuple[str, list[bytes]] | None = None  # the name and crops that `enroll` added
        if self.path.exists():
            self._read()  # refuse a wrong file now, and not after a long video

    def __repr__(self) -> str:
        return f"<Gallery {self.path.name!r}: {len(self.names)} people>"

    @property
    def names(self) -> list[str]:
        """Everyone enrolled, sorted."""
        index = self._read() if self.path.exists() else None
        return list(index.names) if index else []

    def enroll(self, name: str, source: Any, fps: float | None = None) -> int:
        """Add views of a person, new or known. Returns how many views were added."""
        name = _checked(name)
        faces = _faces(source, fps)
        views = dict(zip(map(_compress, faces.crops), faces.angles.tolist(), strict=True))
        model = self.recogniser.name
        with store.writing(self.path, create=True) as database:
            stale = database.execute("SELECT * FROM views WHERE recogniser != ?", [model])
            for row in stale.fetchall():
                update = "UPDATE views SET recogniser = ?, descriptor = ? WHERE id = ?"
                database.execute(update, [model, self._descriptor(row), row["id"]])
            for row in database.execute("SELECT crop FROM views WHERE name = ?", [name]):
                views.pop(row["crop"], None)
            for jpeg, yaw in views.items():
                values = [name, yaw, jpeg, model, self._describe(jpeg, yaw)]
                database.execute("INSERT INTO views VALUES (NULL, ?, ?, ?, ?, ?)", values)
        self._last = name, list(views)
        self._indexed = None
        return len(views)

    def undo(self) -> str:
        """Remove the views that this object's last `enroll` added, and return the name it had."""
        if self._last is None:
            raise InputError(f"{self.path}: there is nothing to undo; use forget to remove someone")
        name, crops = self._last
        with store.writing(self.path) as database:
            for jpeg in crops:
                database.execute("DELETE FROM views WHERE name = ? AND crop = ?", [name, jpeg])
        self._last = self._index = self._indexed = None
        store.rebuild(self.path)
        return name

    def forget(self, name: str) -> None:
        """Remove a person, leaving none of their bytes in the file."""
        name = _checked(name)
        with store.writing(self.path) as database:
            if not database.execute("DELETE FROM views WHERE name = ?", [name]).rowcount:
                raise InputError(f"{self.path}: nobody is enrolled as {name!r}; check the spelling")
        self._index = self._indexed = None
        store.rebuild(self.path)

    def identify(self, source: Any, fps: float | None = None) -> Match:
        """Who this is: `match.name`, or None for a stranger, and `match.ranking`."""
        self._read()  # a mistyped path is an error, not a stranger
        faces = _faces(source, fps)
        return self.match(self.recogniser.describe(faces), faces.angles)

    def match(self, descriptors: np.ndarray, yaw: np.ndarray) -> Match:
        """`identify`, for views that `self.recogniser` has already described."""
        index = self._read()
        if index is None:
            return Match(None, [], [], [])
        return decide(index, descriptors, yaw, self.recogniser.strangers)

    def _read(self) -> Index | None:
        """Everyone's descriptors, read again only if the file has changed. None for nobody."""
        status = self.path.stat() if self.path.exists() else None
        state = (status.st_mtime_ns, status.st_size) if status else None
        if state is None or state != self._indexed:
            with store.reading(self.path) as database:
                rows = database.execute("SELECT * FROM views").fetchall()
                self._index = self._index_of(rows) if rows else None
            self._indexed = state
        return self._index

    def _index_of(self, rows: list[sqlite3.Row]) -> Index:
        names = [store.one_spelling(row["name"]) for row in rows]
        yaw = np.array([row["yaw"] for row in rows], float)
        descriptors = [np.frombuffer(self._descriptor(row), np.int8) for row in rows]
        return Index(names, yaw, np.array(descriptors))

    def _descriptor(self, row: sqlite3.Row) -> bytes:
        """A stored view's descriptor, made afresh from its crop if another recogniser made it."""
        if row["recogniser"] == self.recogniser.name:
            return row["descriptor"]
        return self._describe(row["crop"], row["yaw"])

    def _describe(self, jpeg: bytes, yaw: float) -> bytes:
        crop = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB) if jpeg else None
        if crop is None:
            raise sqlite3.DataError
        return to_bytes(self.recogniser.descriptor(crop, yaw)[None]).tobytes()


def _checked(name: str) -> str:
    """A person's name, as it is stored."""
    if not isinstance(name, str) or not name.strip() or len(name) > LONGEST_NAME:
        raise InputError(f"{name!r:.40} is no name; give text of 1 to {LONGEST_NAME} characters")
    if name != name.encode(errors="replace").decode():
        raise InputError(f"{name!r} is not valid Unicode; check the terminal's encoding")
    return store.one_spelling(name)


def _faces(source: Any, fps: float | None) -> Faces:
    if not isinstance(source, Faces):
        return find_faces(source, fps)
    if fps is not None:
        raise InputError("these faces are already found, so fps does nothing; leave it out")
    return source


def _compress(crop: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", crop[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()
