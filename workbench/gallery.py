"""The default recogniser: the tracker's yaw indexes views, and the door compares them."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from workbench.errors import InputError
from workbench.heads.finder import HeadFinder
from workbench.heads.follow import Point
from workbench.media.clips import open_clip
from workbench.recognition.descriptor import Recogniser, default_recogniser, to_bytes
from workbench.recognition.door import Match, decide
from workbench.recognition.index import Index
from workbench.recognition.store import Row, Store
from workbench.recognition.views import Faces, boxed_faces, choose_frames
from workbench.tracking import Model, track

LONGEST_NAME = 1000


def find_faces(
    source: Any,
    fps: float | None = None,
    point: Point | None = None,
    finder: HeadFinder | None = None,
    model: Model = None,
) -> Faces:
    """A few views by angle of the largest head, or the one at `point`, in a video or in photos."""
    clip = open_clip(source, fps=fps)
    found = track(clip, point=point, finder=finder, model=model)
    seen = np.isfinite(found.yaw) & np.isfinite(found.boxes[:, 0])
    if not seen.any():
        raise InputError(f"{clip.name}: no face found; use a clip or photo that shows one clearly")
    # A head that comes back after an absence may be someone else's: keep to the longest stay.
    seen &= found.visit == np.bincount(found.visit[seen]).argmax()
    frames = choose_frames(np.where(seen, found.yaw, np.nan), found.confidence)
    return boxed_faces(clip, frames, found.yaw[frames], found.boxes[frames], found.rolls[frames])


class Gallery:
    """People's faces in one SQLite file, which the first enrolment makes.

    A `source` is anything `track` takes, or `Faces` already found. There is no liveness check: a
    photo of a person passes for them, so this is for study and not for locks.
    """

    def __init__(self, path: str | Path, recogniser: Recogniser | None = None) -> None:
        self._store = Store(path)
        self.path = self._store.path
        self.recogniser = recogniser or default_recogniser()
        self._indexed: tuple[dict[int, Row], Index] | None = None
        self._redescribed: dict[Row, Row] = {}
        self._rows()  # refuse a wrong file now, and not after a long video

    def __repr__(self) -> str:
        return f"<Gallery {self.path.name!r}: {len(self.names)} people>"

    @property
    def names(self) -> list[str]:
        """Everyone enrolled, sorted."""
        return sorted({row.name for row in self._rows().values()})

    def enroll(self, name: str, source: Any, fps: float | None = None) -> int:
        """Add views of a person, new or known. Returns how many views were added."""
        if not isinstance(name, str) or not name.strip() or len(name) > LONGEST_NAME:
            raise InputError(
                f"{name!r:.40} is no name; give text of 1 to {LONGEST_NAME} characters"
            )
        if name != name.encode(errors="replace").decode():
            raise InputError(f"{name!r} is not valid Unicode; check the terminal's encoding")
        faces = source if isinstance(source, Faces) else find_faces(source, fps)
        rows = self._rows().items()
        stale = {id_: self._current(row) for id_, row in rows if not self._is_current(row)}
        have = {row.crop for _, row in rows if row.name == name}
        new = [
            self._describe(name, float(yaw), jpeg)
            for yaw, jpeg in zip(faces.angles, map(_compress, faces.crops), strict=True)
            if jpeg not in have
        ]
        self._store.add(new, stale)
        return len(new)

    def identify(self, source: Any, fps: float | None = None) -> Match:
        """Who this is: `match.name`, or None for a stranger, and `match.ranking`."""
        self._store.read()  # a mistyped path is an error, not a stranger
        faces = source if isinstance(source, Faces) else find_faces(source, fps)
        return self.match(self.recogniser.describe(faces), faces.angles)

    def match(self, descriptors: np.ndarray, yaw: np.ndarray) -> Match:
        """`identify`, for views that `self.recogniser` has already described."""
        rows = self._store.read()
        if not rows:
            return Match(None, [], [], [])
        if not self._indexed or self._indexed[0] is not rows:
            names, angles, _, _, blobs = zip(*map(self._current, rows.values()), strict=True)
            stored = np.frombuffer(b"".join(blobs), np.int8).reshape(len(rows), -1)
            self._indexed = rows, Index(names, np.array(angles), stored)
        return decide(self._indexed[1], descriptors, yaw, self.recogniser.strangers)

    def forget(self, name: str) -> None:
        """Remove a person, leaving none of their bytes in the file."""
        self._store.remove(name)
        self._indexed, self._redescribed = None, {}

    def _rows(self) -> dict[int, Row]:
        return self._store.read() if self.path.exists() else {}

    def _is_current(self, row: Row) -> bool:
        return row.recogniser == self.recogniser.name

    def _current(self, row: Row) -> Row:
        """The row, described afresh from its crop if another release's recogniser made it."""
        if not self._is_current(row) and row not in self._redescribed:
            self._redescribed[row] = self._describe(row.name, row.yaw, row.crop)
        return row if self._is_current(row) else self._redescribed[row]

    def _describe(self, name: str, yaw: float, jpeg: bytes) -> Row:
        crop = np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB))
        descriptor = self.recogniser.describe(Faces(np.array([yaw]), crop[None], np.zeros(1, int)))
        return Row(name, yaw, jpeg, self.recogniser.name, to_bytes(descriptor).tobytes())


def _compress(crop: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", crop[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()
