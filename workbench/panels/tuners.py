"""Tuning the RBFN and the filters of any yaw model on any clip.

Both tuners take the arguments of `wb.measure`. Their `.model` has the values on the controls. Save
puts it in `folder` under a new name, and `workbench track --model` with it gives their `.track`.
"""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.evaluation.measured import COMPARISON, Truth, measure, reference_for, wording
from workbench.evaluation.yaw import error_by_angle
from workbench.media.clips import open_clip
from workbench.panels.base import Panel, quietly
from workbench.panels.controls import log_slider, slider, switch
from workbench.plots import yaw as plot
from workbench.plots.style import BLUE, GREY, INK, ORANGE, RED, Sheet
from workbench.results import Track
from workbench.tracking import Model, default_model
from workbench.yaw import kalman, rbfn, tuning
from workbench.yaw.model import WIDEST, Filtered, YawModel, trusted
from workbench.yaw.scores import jitter, lag, mean_error, swing_kept

SPREADS = (0.02, 0.03, 0.05, 0.07, *tuning.SPREAD_GRID, 3, 5, 8)  # out to where it plainly fails
BASES = (2, 3, *tuning.BASES_GRID)
WINDOW = 100  # frames in the close-up, as in paper A's figures 4 and 5
STILL = 10  # degrees; a head that turns through less is as good as motionless


class Tuner(Panel):
    """`start` is the model that was given, and `seen` is the track that it made."""

    def __init__(
        self,
        source: Any,
        truth: Truth = None,
        model: Model = None,
        track: Track | None = None,
        folder: str | Path = ".",
    ) -> None:
        self.truth: Any
        with quietly():
            self.clip, self.truth, self.start, self.seen = measure(source, truth, model, track)
        if np.isnan(self.seen.raw).all():
            raise InputError(
                f"{self.clip.name}: this model finds no head in it; "
                'in an ordinary room, give model=wb.default_model("real-templates")'
            )
        self.folder, self.warnings = Path(folder).expanduser().absolute(), self.seen.notes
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
        super().__init__(**self.prepare(), save=save)

    def save_model(self) -> Path:
        return self.save(self.folder / "tuned.npz", self.model.save)

    def prepare(self) -> dict[str, Any]:
        """Do the work that no control changes, and return the controls."""
        raise NotImplementedError

    @property
    def model(self) -> YawModel:
        raise NotImplementedError

    @property
    def track(self) -> Track:
        return self.seen.refiltered(self.model)


class RBFNTuner(Tuner):
    """The number of bases and their spread, against a clip's truth. The error map takes clicks.

    The model is `real-templates` unless one is given. With no truth, the default method's answer
    stands in for it. `.best` is the model with the least root mean square error on the map.
    """

    height = 3.1

    def __init__(
        self,
        source: Any,
        truth: Truth = None,
        model: Model = None,
        track: Track | None = None,
        folder: str | Path = ".",
    ) -> None:
        clip = open_clip(source)
        len(clip)  # keeps a generator's frames, which may be read twice
        if track is not None and track.span != clip.span:
            clip = clip.part(*track.span)
        if model is None and track is None:
            model = default_model("real-templates")
        with quietly():
            truth = reference_for(clip, truth)
        super().__init__(clip, truth, model, track, folder)

    def prepare(self) -> dict[str, Any]:
        if "bases" not in self.start.tunable:
            raise InputError("this model's regressor is no RBFN; score it with the Scrubber")
        if self.sparse:
            self.warnings += (
                f"Only {self.labelled.sum()} frames have a label, so the best values for them may "
                "be luck. Label more, over the whole range of angles.",
            )
        counts = self.counts = sorted({*BASES, self.start.bases})
        self.errors = tuning.error_map(self.start, self.seen.responses, self.truth, counts, SPREADS)
        self.centred = lru_cache(None)(self.start.tuned)  # k-means is run once for each count
        row, column = np.unravel_index(self.errors.argmin(), self.errors.shape)
        self.best = self.start.tuned(bases=counts[row], spread=SPREADS[column])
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
        self.dots = self.moving(fitted.plot([], [], ".", markersize=size, color=BLUE)[0])

        table = error_by_angle(self.seen.raw, self.truth)
        by_angle.plot(table["mean"], ".-", color=GREY, label="at the start")
        self.bins = self.moving(by_angle.plot([], [], "o-", color=BLUE, label="now")[0])
        by_angle.set(title=f"{gap.title()} by angle", xlabel=across, ylabel=f"mean {gap} (°)")
        by_angle.set(xticks=plot.QUARTERS, xlim=(-100, 100), ylim=(0, 30))
        by_angle.legend(loc="upper center")
        self.elastic(by_angle)

        plot.error_map(chart, self.errors, self.counts, SPREADS, self.gap)
        chart.set_title(f"{gap.title()} map: click or drag")
        self.mark = self.moving(chart.plot([], [], "ow", ms=9, mew=2, mec=RED, clip_on=False)[0])
        self.clickable(chart, lambda spread, bases: self.set(spread=spread, bases=round(bases)))

    def update(self) -> str:
        model = self.model
        yaw = model.read(self.seen.responses)
        self.dots.set_data(self.truth, yaw)
        table = error_by_angle(yaw, self.truth)
        self.bins.set_data(table.index, table["mean"])
        self.mark.set_data([model.spread], [model.bases])
        refused = np.sum(np.isnan(yaw) & np.isfinite(self.seen.responses[:, 0]))
        parts = [
            f"RMS {self.gap} {self.rms_error(model):.1f}° (the map's, unfiltered)",
            f"mean {self.gap} {_figure(mean_error(yaw, self.truth), '.1f', '°')}",
            f"{model.bases} bases of spread {model.spread:.2g}",
            f"largest weight {np.abs(model.regressor.weights).max():,.0f}°",
        ]
        return "  ·  ".join([*parts, f"{refused} frames refused"] if refused else parts)


class FilterTuner(Tuner):
    """Eta, beta and each filter's switch. Click the top trace to move the close-up.

    Unless most frames have a label, the lag is behind the unfiltered yaw, the jitter is the yaw's
    own, and nothing can be optimised.
    """

    height = 4.2

    def prepare(self) -> dict[str, Any]:
        start, seen = self.start, self.seen
        if seen.files is not None:
            raise InputError(f"{self.clip.name}: photos are not filtered; open a video, or set fps")
        self.unit = trusted(seen.responses, seen.raw)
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
            "eta": log_slider("η", start.eta, low, high, ".1e"),
            "average": switch("running average", start.average),
            "beta": slider("β", start.beta, *tuning.BETA_RANGE, step=0.01),
            "causal": switch("from the past alone, as when live", start.causal),
            "paper": self.button("Paper's values", self.use_paper),
            "optimise": optimise,
        }

    @property
    def model(self) -> YawModel:
        model = self.start.tuned(**self.stages, kalman=self["kalman"], average=self["average"])
        settings = [name for name in ("eta", "beta", "causal") if name in model.tunable]
        return model.tuned(**{name: self[name] for name in settings})

    def use_paper(self) -> None:
        self.stages = {"filter": kalman.kalman_filter, "angle_filter": kalman.running_average}
        self.first_stage.cache_clear()
        self.set(eta=kalman.ETA, beta=kalman.BETA, kalman=True, average=True, causal=True)

    def optimise(self) -> None:
        best = tuning.tune_filters(self.model, self.seen.responses, self.seen.time, self.truth)
        self.set(**{name: getattr(best, name) for name in ("eta", "beta") if name in best.tunable})

    def look_at(self, time: float, *_: float) -> None:
        """Centre the close-up on a time in seconds."""
        first = np.searchsorted(self.seen.time, time) - self.span // 2
        self.first = int(np.clip(first, 0, len(self.seen) - self.span))
        self.set()

    def _first_stage(self, *settings: Any) -> Filtered:
        """The slow filter, which is run again only for new `settings`."""
        return self.model.tuned(average=False).filtered(self.seen.responses, self.seen.time)

    def build(self, figure: Sheet) -> None:
        seen = self.seen
        axes = figure.subplot_mosaic("TTT;RYE", height_ratios=[1, 1.5])
        self.whole = self.moving(plot.trace(axes["T"], seen.time, seen.yaw, self.truth, seen.raw))
        if self.truth is not None:
            axes["T"].lines[-1].set_label(f"{self.kind} yaw")
        axes["T"].set_title("The clip: click or drag to move the close-up")
        axes["T"].set_ylim(-WIDEST - 5, WIDEST + 5)
        plot.legend(axes["T"])
        self.shade = self.moving(axes["T"].axvspan(0, 1, color=ORANGE, alpha=0.2, linewidth=0))
        self.clickable(axes["T"], self.look_at)

        def lines(key: str, count: int = 1, **look: Any) -> list:
            return [self.moving(line) for line in axes[key].plot(np.empty((0, count)), **look)]

        count = len(self.start.angles)
        self.close = lines("R", count, **plot.RAW) + lines("R", count)
        self.close += lines("Y", **plot.RAW) + lines("Y", color=BLUE)
        self.close += lines("Y", **plot.TRUTH, marker="." if self.sparse else "")
        self.close += lines("E", **plot.RAW) + lines("E", color=BLUE)
        reach = 10 + np.nanmax(abs(seen.raw - self.reference))
        axes["R"].set(title="Responses, at length 1", ylabel="response")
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
        responses, yaw = first.responses, model.averaged(first.yaw[None], seen.time)[0]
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

    def _scores(self, yaw: np.ndarray, model: YawModel) -> Iterator[str]:
        """Those that this clip and its labels can give."""
        raw, truth, labelled = self.seen.raw, self.truth, self.labelled
        if labelled.any():
            now, before = (_figure(mean_error(trace, truth), ".1f", "°") for trace in (yaw, raw))
            yield f"mean {self.gap} {now} (unfiltered {before})"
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
