"""The `workbench` command. Each subcommand imports what it needs, so that help comes at once."""

import glob
import json
import math
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from workbench.errors import InputError


def option(*names: str, **how: Any) -> Callable:
    """An option that is refused if given twice, since one of the two would do nothing."""

    def once(context: click.Context, parameter: click.Parameter, values: tuple) -> Any:
        if len(values) > 1:
            raise click.BadParameter("it is given twice")
        return values[0] if values else None

    return click.option(*names, multiple=True, callback=once, **how)


def pixel(text: str) -> tuple[float, float]:
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise ValueError(f"{text!r} is not two numbers, as in 320,240") from None
    return x, y


YAW_METHODS = "robust (the default), templates, real-templates, gradient-templates"
fps_option = option("--fps", type=float, metavar="N", help="Read a folder as a video's frames.")
model_option = option("--model", metavar="FILE", help="A model from `train` or a notebook.")
point_option = option("--point", type=pixel, metavar="X,Y", help="Follow the person at this pixel.")


@click.group(context_settings={"help_option_names": ["-h", "--help"]}, no_args_is_help=False)
@click.version_option(package_name="head-rotation-workbench", message="%(prog)s %(version)s")
def commands() -> None:
    """Track which way heads are turned, and recognise faces from head rotation.

    An INPUT is a video, a photo, or a folder of either.
    """


@commands.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, metavar="[DIR]")
@option("--port", type=click.IntRange(1, 65535), help="The port to serve on.")
@click.option("--copy-only", is_flag=True, help="Start no server, as on a JupyterHub.")
def lab(arguments: tuple[str, ...], port: int | None, copy_only: bool) -> None:
    """Copy the lessons and labs to a folder and open JupyterLab there.

    DIR is workbench-notebooks by default. Other options, such as --no-browser, go to JupyterLab.
    """
    from workbench import course

    options = [argument for argument in arguments if argument.startswith("-")]
    folders = [argument for argument in arguments if argument not in options]
    if len(folders) > 1:
        raise click.UsageError("name one folder, and write JupyterLab's options as --name=value")
    if copy_only and (options or port):
        raise click.UsageError("--copy-only starts no server, so leave the other options out")
    folder = Path(folders[0] if folders else "workbench-notebooks")
    _say(*course.copy_notebooks(folder))
    if copy_only:
        _say(f"the lessons and labs are in {folder}")
    else:
        course.serve(folder, [*options, f"--port={port}"] if port else options)


@commands.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@option("-o", "--output", metavar="OUT", help="A CSV file or a folder (default: standard output).")
@click.option("--all", "everyone", is_flag=True, help="Track everyone, with a column `person`.")
@option("--method", metavar="NAME", help=f"{YAW_METHODS} or factorization.")
@model_option
@fps_option
@point_option
@option("--start", type=float, metavar="S", help="Begin at this many seconds.")
@option("--end", type=float, metavar="S", help="Stop just before this many seconds.")
@option("--video", metavar="OUT.mp4", help="Also write a copy with the angles drawn in.")
@option("--events", metavar="OUT.csv", help="Also write a table of turns, shakes and nods.")
@option("--workers", type=click.IntRange(1), metavar="N", help="Cores to use (default: all).")
@option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
def track(
    inputs: tuple[str, ...],
    output: str | None,
    video: str | None,
    workers: int | None,
    scheduler: str | None,
    **settings: Any,
) -> int:
    """Write each frame's yaw, pitch and roll as CSV. A folder of videos is a batch."""
    from workbench.media.folders import videos_in

    if workers and scheduler:
        raise click.UsageError("a cluster has its own workers, so leave --workers out")
    if settings["everyone"] and settings["point"]:
        raise click.UsageError("--all tracks everyone, so leave --point out")
    inputs = tuple(match for name in inputs for match in _matches(name))
    is_folder = output and (output.endswith(("/", os.sep)) or os.path.isdir(output))  # noqa: PTH112
    with warnings.catch_warnings(action="ignore"):  # They come back as the results' notes.
        several = len(inputs) > 1 or (not settings["fps"] and videos_in(inputs[0]))
        if not (several or is_folder or scheduler):
            return _track_one(inputs[0], output, video, workers, **settings)
        if video:
            raise InputError("--video copies one input, and not a batch; track each one alone")
        if not output or (output.lower().endswith(".csv") and not is_folder):
            raise InputError("a batch writes one CSV for each input; name a folder, as in -o out/")
        return _track_many(inputs, output, workers, scheduler, settings)


def _matches(name: str) -> list[str]:
    """Windows leaves patterns such as *.mp4 to the program."""
    return [name] if os.path.lexists(name) else sorted(glob.glob(name)) or [name]  # noqa: PTH207


def _track_one(
    source: str,
    output: str | None,
    video: str | None,
    workers: int | None,
    events: str | None,
    **settings: Any,
) -> int:
    import pandas as pd
    from tqdm.auto import tqdm

    from workbench.batch.workers import tracked
    from workbench.errors.outputs import atomic, check_output
    from workbench.media.output import write_csv

    tables = [
        (name, kind) for name, kind in ((output, "track"), (events, "table of events")) if name
    ]
    for table, kind in tables:
        check_output(table, kind, [source])
    if len({str(Path(table).resolve()).casefold() for table, _ in tables}) < len(tables):
        raise InputError(f"{events}: -o and --events name one file; give each its own")
    if video:
        from workbench.batch.copies import check_copy, save_copy

        check_copy(video, [source])
    result, clip, tracks = tracked(
        source, events=bool(events), threads=workers or 0, progress=True, **settings
    )
    if output:
        with atomic(output, "track") as scratch:
            scratch.write_bytes(result.csv)
    else:
        click.echo(result.csv, nl=False)
    if events:
        write_csv(pd.DataFrame(result.events), events, "table of events")
    if video:
        frames = tqdm(iter(clip), video, len(tracks[0]), unit="frame", leave=False)
        save_copy(video, frames, tracks if settings["everyone"] else tracks[0])
    _say(*result.notes)
    return 1 if result.error else 0


def _track_many(
    inputs: tuple[str, ...], folder: str, workers: int | None, scheduler: str | None, settings: dict
) -> int:
    from workbench.batch.run import track_many
    from workbench.batch.workers import cluster

    with cluster(scheduler) if scheduler else nullcontext() as executor:
        outcomes = track_many(
            inputs, folder, workers=workers, executor=executor, progress=True, **settings
        )
    for outcome in outcomes:
        _say(*outcome.notes)
    count = [outcome.status for outcome in outcomes].count
    _say(f"{count('tracked')} tracked, {count('kept')} already finished, {count('failed')} failed")
    _say(*(outcome.error for outcome in outcomes))
    return 1 if count("failed") else 0


@commands.command()
@click.argument("labels")
@option("-o", "--output", required=True, metavar="FILE", help="The .npz file to write.")
@option("--video", metavar="INPUT", help="What is labelled (default: beside LABELS).")
@option("--method", default=["robust"], metavar="NAME", help=f"One of {YAW_METHODS}.")
@fps_option
def train(labels: str, video: str | None, **settings: Any) -> None:
    """Fit a yaw model to your own labelled pictures or video.

    LABELS is a table of file,yaw_deg[,person], or of frame or time_s and yaw_deg.
    """
    from workbench.evaluation import training

    click.echo(training.train(labels, video, progress=sys.stderr.isatty(), **settings))


@commands.command()
@click.argument("gallery")
@click.argument("name")
@click.argument("source", metavar="INPUT")
@fps_option
@option("--network", metavar="NAME", help='"sface" (a 39 MB download), an ONNX file or "built-in".')
def enroll(gallery: str, name: str, source: str, fps: float | None, network: str | None) -> None:
    """Add a person to a gallery, from a head turn or photos."""
    from workbench.gallery import Gallery
    from workbench.media.clips import open_clip

    clip = open_clip(source, fps)
    Gallery(gallery, network).enroll(name, clip)
    _say(f"enrolled {name} in {gallery}")


@commands.command()
@click.argument("gallery")
@click.argument("source", metavar="INPUT")
@fps_option
@click.option("--json", "as_json", is_flag=True, help="Print the name and the ranking as JSON.")
def identify(gallery: str, source: str, fps: float | None, as_json: bool) -> None:
    """Say who in a gallery is in a clip, if anyone."""
    from workbench.gallery import Gallery
    from workbench.media.clips import open_clip
    from workbench.media.inputs import local_file

    match = Gallery(local_file(gallery)).identify(open_clip(source, fps))
    if as_json:
        ranking = [
            [name, float(score) if math.isfinite(score) else None] for name, score in match.ranking
        ]
        near = {"near_miss": match.near_miss, "advice": match.advice}
        click.echo(json.dumps({"name": match.name, "ranking": ranking} | near))
    else:
        click.echo(_printable(match.name or f"({match.verdict})"))
        for name, score in match.ranking[:5]:
            click.echo(f"{score:8.3f}  {_printable(name)}")


@commands.command()
@click.argument("gallery")
@click.argument("name")
def forget(gallery: str, name: str) -> None:
    """Remove a person from a gallery."""
    from workbench.gallery import Gallery
    from workbench.media.inputs import local_file

    Gallery(local_file(gallery)).forget(name)
    _say(f"removed {name} from {gallery}")


@commands.command()
@click.argument("inputs", nargs=-1, metavar="[INPUT]...")
@option("-o", "--output", required=True, metavar="FILE", help="The HTML file to write.")
@option("--notebook", metavar="MINE.ipynb", help="Make the report from your own notebook.")
@option("--labels", metavar="TABLE", help="The true angles, as for `train`.")
@model_option
@point_option
def report(inputs: tuple[str, ...], output: str, **settings: Any) -> None:
    """Write an HTML report on a clip, a study or your own notebook.

    A study is several videos, or a folder of them. With neither an INPUT nor a notebook, the report
    is on the two papers' claims.
    """
    from workbench.reports import making

    inputs = tuple(match for name in inputs for match in _matches(name))
    making.report(inputs, output, progress=True, **settings)
    _say(f"wrote {output}")


def _printable(text: object) -> str:
    """Keep a name on one line, and its control characters away from the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def _say(*lines: object) -> None:
    for line in filter(None, lines):
        click.echo(f"workbench: {_printable(line)}", err=True)


def main(argv: list[str] | None = None) -> int:
    """Run a command, and return its exit status. Every mistake and warning is one line."""
    for stream in (sys.stdout, sys.stderr):  # Windows would redirect them in its code page.
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _say(message)  # type: ignore[assignment]
            warnings.filterwarnings("ignore", module="PIL|openpyxl")
            status = commands(argv, "workbench", standalone_mode=False, windows_expand_args=False)
            return status or 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "workbench"
        _say(f"{error.format_message().rstrip('.')}; see `{command} --help`")
        return 2
    except click.Abort:
        _say("interrupted")
        return 130
    except (InputError, OSError) as error:
        _say(error)
        return 1
