"""A batch's output folder: what each CSV is called, and whether it is already finished."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import closing, suppress
from importlib.metadata import version
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from tqdm.auto import tqdm

from workbench.batch.workers import Result, run_here, run_on
from workbench.errors import InputError
from workbench.media.output import atomic, check_output, make_folder
from workbench.media.pictures import list_pictures
from workbench.resources import shipped
from workbench.tracking import choose_model

RECEIPTS = ".workbench"  # in the output folder: for each CSV, what it was made from


class Outcome(NamedTuple):
    """What became of one input."""

    source: str
    output: Path
    status: str  # "tracked", "kept" from an earlier run, or "failed"
    notes: tuple[str, ...] = ()
    error: str = ""


def track_many(
    sources: Iterable[str | Path],
    folder: str | Path,
    *,
    method: str | None = None,
    model: str | Path | None = None,
    fps: float | None = None,
    point: tuple[float, float] | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: bool = False,
) -> list[Outcome]:
    """Write a CSV for each source into `folder`, and return what became of each, in order.

    The work goes to `workers` single-threaded processes (by default every core is used), or to
    any `executor`, whose workers must see the sources at the same paths.
    """
    chosen = None if method == "factorization" and not model else choose_model(method, model)
    settings = {"method": method, "model": chosen, "fps": fps, "point": point}
    models = [*sorted(shipped("data/models").glob("*.*")), *([Path(model)] if model else [])]
    kind = chosen.features if chosen else method
    recipe = [
        version("head-rotation-workbench"),
        kind,
        fps,
        point,
        [_digest(p.read_bytes()) for p in models],
    ]

    folder = Path(folder)
    make_folder(folder / RECEIPTS)
    check_output(folder / RECEIPTS / "trial.json", "receipt")
    paths = list(dict.fromkeys(map(_absolute, sources)))
    outputs = _name_outputs(paths, folder)
    states = {path: _state(Path(path)) for path in paths}
    made_from = {path: _digest(json.dumps([recipe, states[path]]).encode()) for path in paths}
    outcomes = {path: _finished(path, outputs[path], made_from[path]) for path in paths}
    todo = [path for path in paths if outcomes[path] is None]
    todo.sort(key=lambda path: -sum(size for _, size, _ in states[path]))  # Long ones first.

    results = run_on(executor, todo, settings) if executor else run_here(todo, settings, workers)
    kept = len(paths) - len(todo)
    with closing(results):
        for path, result in tqdm(
            results, None, len(paths), initial=kept, unit="file", disable=not progress
        ):
            outcomes[path] = _save(path, outputs[path], made_from[path], result)
    return [outcome for outcome in outcomes.values() if outcome]


def _name_outputs(paths: list[str], folder: Path) -> dict[str, Path]:
    """Keep each input's earlier name, or else take one that no other input or file has."""
    files = {file.name for file in folder.iterdir()}
    receipts = {file.stem for file in (folder / RECEIPTS).glob("*.json")}
    earlier = {_receipt(folder / name).get("source"): name for name in receipts}
    taken = {name.casefold() for name in files | receipts}
    stems = Counter(Path(path).stem.casefold() for path in paths)
    outputs = {}
    for path in paths:
        if (name := earlier.get(path)) is None:
            stem, longer = Path(path).stem, f"{Path(path).parent.name}-{Path(path).name}"
            plain = [stem] if stems[stem.casefold()] == 1 else []
            choices = chain(plain, [longer], (f"{longer}-{n}" for n in count(2)))
            names = (f"{choice}.csv" for choice in choices)
            name = next(name for name in names if name.casefold() not in taken)
            taken.add(name.casefold())
        outputs[path] = folder / name
    return outputs


def _finished(path: str, output: Path, made_from: str) -> Outcome | None:
    receipt = _receipt(output)
    with suppress(OSError, KeyError):
        if receipt["made_from"] == made_from and receipt["csv"] == _digest(output.read_bytes()):
            return Outcome(path, output, "kept", tuple(receipt["notes"]))
    return None


def _save(path: str, output: Path, made_from: str, result: Result) -> Outcome:
    """Write the receipt first: wherever this is interrupted, the name stays this input's."""
    error, data = result.error, result.csv.encode(errors="backslashreplace")
    receipt = {"source": path, "made_from": made_from, "notes": result.notes}
    receipt["csv"] = "" if error else _digest(data)
    try:
        if data:
            with atomic(_receipt_path(output), "receipt") as scratch:
                scratch.write_text(json.dumps(receipt))
            with atomic(output, "table") as scratch:
                scratch.write_bytes(data)
    except InputError as refusal:
        error = str(refusal)
    return Outcome(path, output, "failed" if error else "tracked", result.notes, error)


def _receipt_path(output: Path) -> Path:
    return output.parent / RECEIPTS / f"{output.name}.json"


def _receipt(output: Path) -> dict:
    try:
        return dict(json.loads(_receipt_path(output).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _state(path: Path) -> list[tuple[str, int, int]]:
    """The name, size and time of change of an input, or of each picture in it."""
    state = []
    with suppress(OSError, InputError):  # Tracking it will say what is wrong.
        for file in list_pictures(path) if path.is_dir() else [path]:
            state.append((file.name, file.stat().st_size, file.stat().st_mtime_ns))
    return state


def _absolute(source: str | Path) -> str:
    return str(source) if "://" in str(source) else str(Path(source).absolute())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
