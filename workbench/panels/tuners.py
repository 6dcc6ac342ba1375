"""Tuning the RBFN and the filters of any yaw model on any clip.

Both tuners take the arguments of `wb.measure`. Their `.model` has the values on the controls. Save
puts it in `folder` under a new name, and `workbench track --model` with it gives their `.track`.
"""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from ipywidgets import Widget

from workbench.errors import InputError
from workbench.evaluation.measured import COMPARISON, Truth, measure, reference_for, scored, wording
from workbench.evaluation.yaw import error_by_angle
from workbench.media.clips import Source
from workbench.panels.base import Panel, quietly
from workbench.panels.controls import log_slider, slider, switch
from workbench.plots import yaw as plot
from workbench.plots.style import BLUE, GREY, INK, ORANGE, RED, Sheet
from workbench.plots.sweeps import at, heat_map, place_of
from workbench.tracking import default_model
from workbench.tracking.methods import Model
from workbench.tracking.tracks import Track
from workbench.yaw import kalman, rbfn, tuning
from workbench.yaw.filtering import WIDEST, Filtered, FrameModel
from workbench.yaw.model import YawModel
from workbench.yaw.scores import jitter, lag, mean_error, swing_kept

SPREADS = (0.02, 0.03, 0.05, 0.07, *tuning.SPREAD_GRID, 3, 5, 8)  # out to where it plainly fails
BASES = (2, 3, *tuning.BASES_GRID)
WINDOW = 100  # frames in the close-up, as in paper A's figures 4 and 5
STILL = 10  # degrees; a head that turns through less is as good as motionless


class Tuner(Panel):
    """`start` is the model that was given, and `seen` is the track that it made."""

    method, needs_truth = (
        "robust",
        False,
    )  # what it tunes by default, and whether only against labels

    def __init__(
        self,
        source: Source,
        truth: Truth = None,
        model: Model = None,
        track: Track | None = None,
        folder: str | Path = ".",
    ) -> None:
        self.truth: Any
        self.start: Any
        with quietly():
            self.clip, _, self.start, self.seen = measure(
                source, None, model or (None if track else default_model(self.method)), track
            )
            truth = reference_for(self.clip, truth) if self.needs_truth else truth
            self.truth = measure(self.clip, truth, track=self.seen).truth
        if np.isnan(self.seen.raw).all():
            raise InputError(
                f"{self.clip.name}: this model finds no head in it; "
                'in an ordinary room, give model=wb.default_model("real-templates")'
            )
        self.warnings = self.seen.notes
        self.kind, self.gap = wording(truth)
        self.warnings += (COMPARISON,) * isinstance(truth, Track)
        answered = np.isfinite(self.seen.raw)
        self.labelled = answered & (self.truth is not None and np.isfinite(self.truth))
        self.sparse = self.labelled.sum() < max(3, answered.sum() / 2)
        self.motionless = np.ptp(self.seen.raw[answered]) < STILL
        if self.motionless:
            self.warnings += (
                "The head hardly turns, so a setting that ignores every turn would score well. "
                "Tune on a clip that goes from side to side.",
            )
        save = self.button("Save model", self.save_model, "Under a new name; nothing is replaced")
        super().__init__(folder, **self.prepare(), save=save)

    def save_model(self) -> Path:
        return self.save("tuned.npz", self.model.save)

    def prepare(self) -> dict[str, Widget]:
        """Do the work that no control changes, and return the controls."""
        raise NotImplementedError

    @property
    def model(self) -> FrameModel:
        raise NotImplementedError

    @property
    def track(self) -> Track:
        return self.seen.refiltered(self.model)


class RBFNTuner(Tuner):
    """The number of bases and their spread, against a clip's truth. The error map takes clicks.

    The model is `real-templates` unless one is given. With no truth, the default method's answer
    stands in for it. `.best` is the model with the least root mean square error on the map.
    """

    height, method, needs_truth = 3.1, "real-templates", True

    def prepare(self) -> dict[str, Widget]:
        if "bases" not in self.start.tunable:
            raise self.start.no_such("bases")
        if self.sparse:
            self.warnings += (
                f"Only {self.labelled.sum()} frames have a label, so the best values for them may "
                "be luck. Label more, over the whole range of angles.",
            )
        counts = self.counts = sorted({*BASES, self.start.bases})
        self.errors = tuning.error_map(self.start, self.seen.responses, self.truth, counts, SPREADS)
        self.centred = lru_cache(None)(self.start.tuned)  # k-means is run once for each count
        self.best = tuning.least_of(self.start, self.errors, counts, SPREADS)
        return {
            "bases": slider("bases", self.start.bases, BASES[0], BASES[-1]),
            "spread": log_slider("spread σ", self.start.spread, SPREADS[0], SPREADS[-1]),
            "paper": self.button("Paper's values", self.use_paper),
            "optimise": self.button("Optimise", self.optimise, "The least RMS error on the map"),
        }

    @property
    def model(self) -> YawModel:
        return self.centred(bases=self["bases"]).tuned(spread=self["spread"])

    def use_paper(self) -> None:
        self.set(bases=rbfn.BASES, spread=rbfn.SPREAD)

    def optimise(self) -> None:
        if self.rms_error(self.model) < self.rms_error(self.best):
            self.message = "Your values already beat every cell of the map, so they stay."
        else:
            self.set(bases=self.best.bases, spread=self.best.spread)

    def rms_error(self, model: YawModel) -> float:
        """The error that the map shows and Optimise lowers."""
        errors = model.predict(self.seen.responses) - self.truth
        return float(np.sqrt(np.nanmean(errors**2)))

    def build(self, figure: Sheet) -> None:
        fitted, by_angle, chart = figure.subplots(1, 3)
        across, gap = f"{self.kind} yaw (°)", self.gap
        fitted.axline((0, 0), slope=1, **plot.TRUTH)
        fitted.set(title="The fitted curve", xlabel=across, ylabel="the RBFN's yaw (°)")
        fitted.set(xlim=(-100, 100), ylim=(-WIDEST, WIDEST))
        fitted.set(xticks=plot.QUARTERS, yticks=plot.QUARTERS)
        size = 8 if self.sparse else 3
        self.dots = self.line(fitted, ".", markersize=size, color=BLUE)

        table = error_by_angle(self.seen.raw, self.truth)
        by_angle.plot(table["mean"], ".-", color=GREY, label="at the start")
        self.bins = self.line(by_angle, "o-", color=BLUE, label="now")
        by_angle.set(title=f"{gap.title()} by angle", xlabel=across, ylabel=f"mean {gap} (°)")
        by_angle.set(xticks=plot.QUARTERS, xlim=(-100, 100), ylim=(0, 30))
        by_angle.legend(loc="upper center")
        self.elastic(by_angle)

        heat_map(chart, self.errors, self.counts, SPREADS, f"root mean square {gap} (°)")
        chart.set(title=f"{gap.title()} map: click or drag", xlabel="spread", ylabel="bases")
        self.mark = self.line(chart, "ow", ms=9, mew=2, mec=RED, clip_on=False)
        self.clickable(
            chart, lambda x, y: self.set(spread=at(SPREADS, x), bases=at(self.counts, y))
        )

    def update(self) -> str:
        model = self.model
        yaw = model.read(self.seen.responses)
        self.dots.set_data(self.truth, yaw)
        table = error_by_angle(yaw, self.truth)
        self.bins.set_data(table.index, table["mean"])
        self.mark.set_data([place_of(SPREADS, model.spread)], [place_of(self.counts, model.bases)])
        parts = [
            f"RMS {self.gap} {self.rms_error(model):.1f}° (the map's, unfiltered)",
            scored(yaw, self.truth, self.gap),
            f"{model.bases} bases of spread {model.spread:.2g}",
            f"largest weight {np.abs(model.regressor.weights).max():,.0f}°",
        ]
        return "  ·  ".join(parts)


class FilterTuner(Tuner):
    """Eta, beta and each filter's switch. Click the top trace to move the close-up.

    Unless most frames have a label, the lag is behind the unfiltered yaw, the jitter is the yaw's
    own, and nothing can be optimised.
    """

    height = 4.2

    def prepare(self) -> dict[str, Widget]:
        start, seen = self.start, self.seen
        if seen.files is not None:
            raise InputError(f"{self.clip.name}: photos are not filtered; open a video, or set fps")
        self.unit = start.tuned(kalman=False).filtered(seen.readings, seen.time).responses
        self.stages: dict[str, Any] = {}  # the paper's own, once its values are asked for
        self.first_stage = lru_cache(4)(self._first_stage)
        self.reference = seen.raw if self.sparse else self.truth
        if self.sparse and self.labelled.any():
            self.warnings += (
                f"Only {self.labelled.sum()} frames have a label, so jitter and lag are measured "
                "without them. Optimise needs one on most frames.",
            )
        self.span = min(WINDOW, len(seen))
        self.first = int(np.clip(np.isfinite(seen.raw).argmax(), 0, len(seen) - self.span))
        low, high = 10 ** np.array(tuning.LOG_ETA_RANGE)
        optimise = self.button("Optimise", self.optimise, "The least instability; needs labels")
        optimise.disabled = bool(self.sparse)
        return {
            "kalman": switch("Kalman filter", start.kalman),
            "eta": log_slider("η", start.eta, low, high),
            "average": switch("running average", start.average),
            "beta": slider("β", start.beta, *tuning.BETA_RANGE, step=0.01),
            "causal": switch("from the past alone, as when live", start.causal),
            "paper": self.button("Paper's values", self.use_paper),
            "optimise": optimise,
        }

    @property
    def model(self) -> FrameModel:
        model = self.start.tuned(**self.stages, kalman=self["kalman"], average=self["average"])
        settings = [name for name in ("eta", "beta", "causal") if name in model.tunable]
        return model.tuned(**{name: self[name] for name in settings})

    def use_paper(self) -> None:
        self.stages = {"filter": kalman.kalman_filter, "angle_filter": kalman.running_average}
        self.first_stage.cache_clear()
        self.set(eta=kalman.ETA, beta=kalman.BETA, kalman=True, average=True, causal=True)

    def optimise(self) -> None:
        best = tuning.tune_filters(self.model, self.seen.readings, self.seen.time, self.truth)
        self.set(**{name: getattr(best, name) for name in ("eta", "beta") if name in best.tunable})

    def look_at(self, time: float, *_: float) -> None:
        """Centre the close-up on a time in seconds."""
        first = np.searchsorted(self.seen.time, time) - self.span // 2
        self.first = int(np.clip(first, 0, len(self.seen) - self.span))
        self.set()

    def _first_stage(self, *settings: float) -> Filtered:
        """The slow filter, which is run again only for new `settings`."""
        return self.model.tuned(average=False).filtered(self.seen.readings, self.seen.time)

    def build(self, figure: Sheet) -> None:
        seen = self.seen
        axes = figure.subplot_mosaic("TTT;RYE", height_ratios=[1, 1.5])
        self.whole = self.moving(
            plot.trace(
                axes["T"], seen.time, seen.yaw, self.truth, seen.raw, truth_label=f"{self.kind} yaw"
            )
        )
        axes["T"].set_title("The clip: click or drag to move the close-up")
        axes["T"].set_ylim(-WIDEST - 5, WIDEST + 5)
        plot.legend(axes["T"])
        self.shade = self.moving(axes["T"].axvspan(0, 1, color=ORANGE, alpha=0.2, linewidth=0))
        self.clickable(axes["T"], self.look_at)

        def lines(key: str, count: int = 1, **look: Any) -> list:
            return [self.moving(line) for line in axes[key].plot(np.empty((0, count)), **look)]

        count = self.unit.shape[1]
        self.close = lines("R", count, **plot.RAW) + lines("R", count)
        self.close += lines("Y", **plot.RAW) + lines("Y", color=BLUE)
        self.close += lines("Y", **plot.TRUTH, marker="." if self.sparse else "")
        self.close += lines("E", **plot.RAW) + lines("E", color=BLUE)
        reach = 10 + np.nanmax(abs(seen.raw - self.reference))
        axes["R"].set(title="What the Kalman filter sees", ylabel="reading")
        axes["R"].set_ylim(np.nanmin(self.unit) - 0.02, np.nanmax(self.unit) + 0.02)
        axes["Y"].set(
            title="Yaw", ylabel="yaw (°)", ylim=axes["T"].get_ylim(), yticks=plot.QUARTERS
        )
        axes["E"].set(title="Change by filtering" if self.sparse else self.gap.title())
        axes["E"].set(ylabel="difference (°)", ylim=(-min(reach, 40), min(reach, 40)))
        axes["E"].axhline(0, color=INK, linewidth=0.6)
        for key in "RYE":
            axes[key].set(xlabel="time in the close-up (s)", xlim=(0, self.span / self.clip.fps))
        for ax in axes.values():
            self.elastic(ax)

    def update(self) -> str:
        seen, reference = self.seen, self.reference
        model = self.model
        for name in "eta", "beta", "causal":
            self.controls[name].disabled = name not in model.tunable
        first = self.first_stage(self["eta"], self["kalman"], self["causal"])
        responses, yaw = first.responses, model.averaged(first.yaw[:, None], seen.time)[:, 0]
        self.whole.set_ydata(yaw)

        window = slice(self.first, self.first + self.span)
        time = seen.time[window]
        self.shade.set(x=time[0], width=time[-1] - time[0])
        truth = np.full(len(yaw), np.nan) if self.truth is None else self.truth
        errors = seen.raw - reference, yaw - reference
        columns = *self.unit.T, *responses.T, seen.raw, yaw, truth, *errors
        for line, column in zip(self.close, columns, strict=True):
            line.set_data(time - time[0], column[window])

        return "  ·  ".join(self._scores(yaw, model))

    def _scores(self, yaw: np.ndarray, model: FrameModel) -> Iterator[str]:
        """Those that this clip and its labels can give."""
        raw, truth, labelled = self.seen.raw, self.truth, self.labelled
        if labelled.any():
            yield f"{scored(yaw, truth, self.gap)} (unfiltered {mean_error(raw, truth):.1f}°)"
        steady = np.zeros(len(yaw)) if self.sparse else truth
        now, before = (_figure(jitter(trace, steady), ".2f", "°") for trace in (yaw, raw))
        yield f"jitter {now} (unfiltered {before})"
        yield f"{swing_kept(model):.0%} of a shake kept"
        if not self.motionless:
            yield f"lag {_figure(1000 * lag(yaw, self.reference, self.seen.time), '.0f', ' ms')}"
        if not self.sparse:
            yield f"instability {tuning.instability(yaw[labelled], truth[labelled]):.2f}°"


def _figure(value: float, format: str, unit: str) -> str:
    return f"{value:{format}}{unit}" if np.isfinite(value) else "unknown"
