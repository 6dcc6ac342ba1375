"""The `workbench` command. Each subcommand imports what it needs, so that help comes at once."""

import argparse
import glob
import json
import math
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NoReturn

from workbench.errors import InputError

Arguments = argparse.Namespace


def track(given: Arguments) -> int:
    """write each frame's head yaw as CSV"""
    from workbench.batch.workers import track_one
    from workbench.media.output import atomic, check_output
    from workbench.media.pictures import list_pictures

    # Windows leaves patterns such as *.mp4 to the program.
    inputs = [m for name in given.inputs for m in _matches(name)]
    settings = {name: getattr(given, name) for name in ("method", "model", "fps", "point")}
    out = given.output
    is_folder = out and (out.endswith(("/", os.sep)) or os.path.isdir(out))  # noqa: PTH112
    if len(inputs) > 1 or is_folder or given.scheduler:
        if not out or (out.lower().endswith(".csv") and not is_folder):
            raise InputError("a batch writes one CSV for each input; name a folder, as in -o out/")
        return _track_many(inputs, given, settings)
    if out:
        pictures = list_pictures(Path(inputs[0])) if os.path.isdir(inputs[0]) else []  # noqa: PTH112
        check_output(out, "table", [*inputs, *pictures, given.model])
    with warnings.catch_warnings(action="ignore"):  # They come back as the result's notes.
        result = track_one(inputs[0], threads=given.workers or 0, progress=True, **settings)
    data = result.csv.encode(errors="backslashreplace")
    if out:
        with atomic(out, "table") as scratch:
            scratch.write_bytes(data)
    else:
        sys.stdout.buffer.write(data)
    _say(*result.notes, result.error)
    return int(bool(result.error))


def _matches(name: str) -> list[str]:
    return [name] if os.path.lexists(name) else sorted(glob.glob(name)) or [name]  # noqa: PTH207


def _track_many(inputs: list[str], given: Arguments, settings: dict) -> int:
    from workbench.batch.run import track_many
    from workbench.batch.workers import cluster

    with cluster(given.scheduler) if given.scheduler else nullcontext() as executor:
        outcomes = track_many(
            inputs,
            given.output,
            workers=given.workers,
            executor=executor,
            progress=True,
            **settings,
        )
    for outcome in outcomes:
        _say(*outcome.notes)
        if outcome.status != "failed" and outcome.output.stem != Path(outcome.source).stem:
            _say(f"{outcome.source}: its name is shared, so its CSV is {outcome.output}")
    tracked, kept, failed = map([o.status for o in outcomes].count, ("tracked", "kept", "failed"))
    _say(f"{tracked} tracked, {kept} already finished, {failed} failed")
    _say(*(outcome.error for outcome in outcomes))
    return int(failed > 0)


def train(given: Arguments) -> None:
    """fit a yaw model to your own labelled pictures or video"""
    from workbench.training import train

    settings = {name: getattr(given, name) for name in ("output", "method", "fps")}
    print(train(given.labels, given.video, progress=sys.stderr.isatty(), **settings))


def _gallery(path: str, must_exist: bool = True) -> Any:
    from workbench.gallery import Gallery
    from workbench.media.inputs import local_file

    return Gallery(local_file(path) if must_exist else path)


def enroll(given: Arguments) -> None:
    """add a person to a gallery, from a head turn or photos"""
    from workbench.media.clips import open_clip

    clip = open_clip(given.input, given.fps)
    _gallery(given.gallery, must_exist=False).enroll(given.name, clip)
    _say(f"enrolled {given.name} in {given.gallery}")


def identify(given: Arguments) -> None:
    """say who in a gallery is in a clip, if anyone"""
    from workbench.media.clips import open_clip

    clip = open_clip(given.input, given.fps)
    match = _gallery(given.gallery).identify(clip)
    if given.json:
        ranking = [
            [name, float(score) if math.isfinite(score) else None] for name, score in match.ranking
        ]
        print(json.dumps({"name": match.name, "ranking": ranking}))
    else:
        print("(stranger)" if match.name is None else _printable(match.name))
        for name, score in match.ranking[:5]:
            print(f"{score:8.3f}  {_printable(name)}")


def forget(given: Arguments) -> None:
    """remove a person from a gallery"""
    _gallery(given.gallery).forget(given.name)
    _say(f"removed {given.name} from {given.gallery}")


def lab(given: Arguments) -> None:
    """copy the notebooks to a folder and open JupyterLab there"""
    from workbench.course import lab

    lab(given.folder, (*given.unknown, *([f"--port={given.port}"] if given.port else [])))


def report(given: Arguments) -> None:
    """write an HTML report on the two papers' claims, or on a clip"""
    from workbench.course import report

    report(given.input, given.output, given.labels, given.model)
    _say(f"wrote {given.output}")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see `{self.prog} --help`\n")


def point(text: str) -> tuple[float, float]:
    x, y = map(float, text.split(","))
    if not math.isfinite(x + y):
        raise ValueError(text)
    return x, y


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def _parser() -> argparse.ArgumentParser:
    about = "Track head yaw, and recognise faces from head rotation."
    parser = _Parser("workbench", description=about)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    clip = {"metavar": "INPUT", "help": "a video, a photo or a folder of pictures"}

    def command(run: Callable, fps: bool = False) -> Callable:
        sub = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        sub.set_defaults(run=run)
        if fps:
            sub.add_argument(
                "--fps", type=float, metavar="N", help="read a folder as a video's frames"
            )
        return sub.add_argument

    add = command(lab)
    add(
        "folder",
        nargs="?",
        default="workbench-notebooks",
        metavar="DIR",
        help="default: %(default)s",
    )
    add("--port", type=count, help="this and other options, such as --no-browser, go to JupyterLab")

    add = command(track, fps=True)
    add("inputs", nargs="+", **clip)
    add("-o", "--output", metavar="OUT", help="a CSV file, or a folder (default: standard output)")
    add("--method", choices=("robust", "templates", "factorization"), help="default: robust")
    add("--model", metavar="FILE", help="a model from `workbench train` or a notebook")
    add("--point", type=point, metavar="X,Y", help="follow the head at this pixel, not the largest")
    add("--workers", type=count, metavar="N", help="cores to use (default: all)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")

    add = command(train, fps=True)
    add(
        "labels",
        metavar="LABELS",
        help="a CSV of file,yaw_deg[,person], or of frame or time_s and yaw_deg",
    )
    add("-o", "--output", required=True, metavar="FILE", help="where to save the model")
    add(
        "--video",
        metavar="INPUT",
        help="the video labelled, or the pictures' folder (default: beside LABELS)",
    )
    add("--method", choices=("robust", "templates"), default="robust", help="default: robust")

    for run in (enroll, identify, forget):
        add = command(run, fps=run is not forget)
        add("gallery", metavar="GALLERY", help="the gallery's file")
        if run is identify:
            add("--json", action="store_true", help="print the name and the whole ranking as JSON")
        else:
            add("name", metavar="NAME", help="the person's name")
        if run is not forget:
            add("input", **clip)

    add = command(report)
    add("input", nargs="?", **clip)
    add("-o", "--output", required=True, metavar="FILE", help="the HTML file to write")
    add("--labels", metavar="TABLE", help="the clip's true yaw, as for `workbench train`")
    add("--model", metavar="FILE", help="as for `workbench track`")
    return parser


def _printable(text: object) -> str:
    """Keep a name on one line, and its control characters away from the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def _say(*lines: object) -> None:
    for line in filter(None, lines):
        print(f"workbench: {_printable(line)}", file=sys.stderr)


def main(argv: list[str] | None = None) -> int:
    parser = _parser()
    given, unknown = parser.parse_known_args(argv)
    given.unknown = unknown
    if unknown and given.run is not lab:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _say(message)  # type: ignore[assignment]
            warnings.filterwarnings("ignore", module="PIL")
            status = given.run(given)
        sys.stdout.flush()
        return status or 0
    except KeyboardInterrupt:
        _say("interrupted")
        return 130
    except BrokenPipeError:  # As after `| head`. Python would flush again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        _say(error)
    return 1
