"""A clip's turns, shakes and nods, and the thresholds that decide them."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.ticker import MaxNLocator

from workbench.evaluation.measured import Truth
from workbench.media.clips import Source
from workbench.media.output import write_csv
from workbench.panels.controls import slider
from workbench.panels.scrubber import Scrubber
from workbench.plots.study import COLOURS, Spans
from workbench.plots.style import Sheet
from workbench.plots.yaw import legend
from workbench.tracking.events import NOD, SHAKE, SPEED, TURN
from workbench.tracking.methods import Model
from workbench.tracking.tracks import Track


class EventFinder(Scrubber):
    """A Scrubber with the events on its trace. `.events` is `track.events(**panel.least)`.

    The arguments are those of `wb.measure`. Save puts the table in `folder` under a new name.
    """

    def __init__(
        self,
        source: Source,
        truth: Truth = None,
        model: Model = None,
        track: Track | None = None,
        folder: str | Path = ".",
    ) -> None:
        self._events = lru_cache(1)(Track.events)  # so that playing does not find them again
        super().__init__(
            source,
            truth,
            model,
            track,
            folder=folder,
            turn=slider("turn (°)", TURN, 1, 90, 1.0),
            shake=slider("shake (°)", SHAKE, 1, 40, 0.5),
            nod=slider("nod (°)", NOD, 1, 30, 0.5),
            speed=slider("speed (°/s)", SPEED, 1, 250, 1.0),
            next=self.button("Next event", self.next_event),
            save=self.button("Save events", self.save_events, "As a CSV file, under a new name"),
        )

    @property
    def least(self) -> dict[str, float]:
        return {name: self[name] for name in ("turn", "shake", "nod", "speed")}

    @property
    def events(self) -> pd.DataFrame:
        return self._events(self.track, **self.least)

    def next_event(self) -> None:
        """Go to the first frame of the next event, or round to the first event's."""
        frames = self.track.time.searchsorted(self.events["start_s"]).tolist()
        later = [frame for frame in frames if frame > self["frame"]]
        self.set(frame=(later or frames or [self["frame"]])[0])

    def save_events(self) -> Path:
        name = f"{Path(self.clip.name).stem}-events.csv"
        return self.save(name, lambda path: write_csv(self.events, path, "table of events"))

    def build(self, figure: Sheet) -> None:
        super().build(figure)
        trace: Any = self.yaw.axes
        trace.yaxis.set_major_locator(MaxNLocator(5))
        trace.autoscale(axis="y")  # a nod is small beside the whole range of yaw
        self.elastic(trace)
        self.spans = Spans(trace)
        legend(trace)
        self.moving(*self.spans.bands.values())

    def update(self) -> str:
        super().update()
        events, time = self.events, self.track.time[self["frame"]]
        self.spans.show(events)
        kinds = events["kind"].tolist()
        parts = [", ".join(f"{kind}s: {kinds.count(kind)}" for kind in COLOURS)]
        for now in events[(events["start_s"] <= time) & (time <= events["end_s"])].itertuples():
            parts.append(
                f"now a {now.kind} of {now.amplitude_deg:.0f}° from {now.start_s:.2f} to "
                f"{now.end_s:.2f} s, at up to {now.peak_speed_deg_s:.0f}° a second"
            )
        return "  ·  ".join(parts)
