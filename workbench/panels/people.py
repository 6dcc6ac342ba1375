"""Enrolling and identifying whoever is in the open video."""

import warnings
from collections.abc import Iterable

import ipywidgets as widgets

from workbench.errors import InputError
from workbench.gallery import Gallery, faces_in
from workbench.panels.base import Panel
from workbench.panels.ownvideo import OwnVideo
from workbench.plots.pictures import Picture, tile
from workbench.plots.recognition import ranking
from workbench.plots.style import Sheet
from workbench.recognition.door import Match
from workbench.recognition.store import one_spelling
from workbench.rotation.matching import Faces

SHOWN = 6  # views, and people in the ranking


class Reception(Panel):
    """Work a gallery with the person whom `video` shows. The last answer is in `.match`."""

    height = 2.5

    def __init__(self, gallery: Gallery, video: OwnVideo) -> None:
        self.gallery, self.video = gallery, video
        self.faces: Faces | None = None
        self.match: Match | None = None
        self._asked: tuple = ()  # the name and the clip of the last press of Enroll
        self._note = "Name the person in the open clip, or ask who it is"
        super().__init__(
            name=widgets.Text(placeholder="A name"),
            enroll=self.button("Enroll", self.enroll, "Add the person on show under this name"),
            undo=self.button("Undo", self.undo, "Take back the last enrollment"),
            forget=self.button("Forget", self.forget, "Remove everyone of this name for good"),
            identify=self.button("Who is this?", self.identify),
        )

    def enroll(self) -> None:
        name, faces = one_spelling(self["name"].strip()), self._faces()
        asked, self._asked = self._asked, (name, self.video.on_screen.clip)
        if (
            name in self.gallery.names
            and asked != self._asked
            and self.gallery.identify(faces).name != name
        ):
            question = f"This is not recognised as {name}. If it is them, press Enroll again."
            return self._show("Nothing was added", faces, advice=[question])
        with warnings.catch_warnings(record=True, action="always") as lacking:
            added = self.gallery.enroll(name, faces)
        note = f"Added {added} views of {name} from {self.video.on_screen.clip.name}"
        return self._show(note, faces, advice=[str(each.message) for each in lacking])

    def undo(self) -> None:
        self._show(f"Took back the views just added to {self.gallery.undo()}")

    def forget(self) -> None:
        name = self["name"].strip()
        self.gallery.forget(name)
        self._show(f"Forgot {name}")

    def identify(self) -> None:
        if not self.gallery.names:
            raise InputError(f"{self.gallery.path.name}: nobody is enrolled; enroll someone")
        faces = self._faces()
        match = self.gallery.identify(faces)
        self._show(f"{self.video.on_screen.clip.name}: {match.verdict}", faces, match)

    def _faces(self) -> Faces:
        """Views of the person on show. A gallery's angles ignore the panel's zero."""
        video = self.video.on_screen
        return faces_in(video.clip, video.track.refiltered(video.given.tuned(zero=0)))

    def _show(
        self,
        note: str,
        faces: Faces | None = None,
        match: Match | None = None,
        advice: Iterable[str] = (),
    ) -> None:
        with self._holding():
            self.warnings, self.private = (
                tuple(advice),
                bool(faces) and self.video.on_screen.private,
            )
            self._note, self.faces, self.match = note, faces, match
            self.rebuild()

    def build(self, figure: Sheet) -> None:
        seen, scores = figure.subplots(1, 2, width_ratios=[2, 3])
        seen.set_axis_off()
        if self.faces:
            spread = self.faces.angles.argsort()[:: -(-len(self.faces) // SHOWN)]
            Picture(seen, tile(self.faces.crops[spread], 3, gap=3), "Views from the clip")
        if self.match:
            ranking(scores, self.match.ranking[:SHOWN], self.match.looks[-1].needed)
            scores.set_title("Best matches")
        else:
            names = [name[:40] for name in self.gallery.names]
            listed = "\n".join(names[:10] + ["…"] * (len(names) > 10)) or "nobody"
            scores.text(0, 0.97, listed, va="top", linespacing=1.5)
            scores.set_title("Enrolled")
            scores.set_axis_off()

    def update(self) -> str:
        return f"{self._note}  ·  {len(self.gallery.names)} enrolled in {self.gallery.path.name}"
