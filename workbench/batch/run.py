"""A batch's output folder: what each CSV is called, and whether it is already finished."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import closing, suppress
from importlib.metadata import version
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from tqdm.auto import tqdm

from workbench.batch.workers import Result, run_here, run_on
from workbench.errors import InputError
from workbench.errors.outputs import atomic, check_output
from workbench.media.base import check_span
from workbench.media.folders import videos_in
from workbench.media.output import write_csv
from workbench.media.pictures import list_pictures
from workbench.media.resources import shipped
from workbench.tracking.methods import choose_model

RECEIPTS = ".workbench"  # in the output folder: for each CSV, what it was made from


class Outcome(NamedTuple):
    """What became of one input."""

    source: str
    output: Path
    status: str  # "tracked", "kept" from an earlier run, or "failed"
    notes: tuple[str, ...] = ()
    error: str = ""
    events: dict[str, list] | None = None


class Receipt(NamedTuple):
    """What a CSV was made from."""

    source: str
    recording: str  # a digest of the input's size and time of change
    recipe: str  # a digest of the settings; "" if the input was not read whole
    csv: str  # a digest of the CSV as it was written
    notes: tuple[str, ...]
    events: dict[str, list] | None = None


def track_many(
    sources: Iterable[str | Path],
    folder: str | Path,
    *,
    method: str | None = None,
    model: str | Path | None = None,
    fps: float | None = None,
    point: tuple[float, float] | None = None,
    start: float | None = None,
    end: float | None = None,
    everyone: bool = False,
    events: str | Path | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: bool = False,
) -> list[Outcome]:
    """Write a CSV for each source into `folder`, and return what became of each, in order.

    A folder that holds videos stands for those.

    The work goes to `workers` single-threaded processes (by default every core is used), or to
    any `executor`, whose workers must see the sources at the same paths. `everyone` is `--all`.
    `events` names one more CSV, for the events of all the sources.
    """
    if everyone and point is not None:
        raise InputError("a point would have no effect when everyone is tracked; leave it out")
    check_span(start, end)
    chosen = choose_model(method, model)
    options = {"fps": fps, "point": point, "start": start, "end": end}
    options |= {"everyone": everyone, "events": bool(events)}
    models = [*sorted(shipped("data/models").glob("*.*")), *([Path(model)] if model else [])]
    contents = [_digest(file.read_bytes()) for file in models]
    recipe = _digest([version("head-rotation-workbench"), method, options, contents])

    found: Iterable = ((not fps and videos_in(each)) or [each] for each in sources)
    paths = list(dict.fromkeys(map(_absolute, chain.from_iterable(found))))
    outputs = _Outputs(Path(folder), paths, recipe)
    if events:
        outputs.reserve(Path(events))
    outcomes = {path: outputs.finished(path) for path in paths}
    todo = [path for path in paths if outcomes[path] is None]
    todo.sort(key=outputs.size, reverse=True)  # Long ones first, so that the workers end together.

    settings = options | {"model": chosen}
    results = run_on(executor, todo, settings) if executor else run_here(todo, settings, workers)
    with closing(results):
        for path, result in tqdm(results, total=len(todo), unit="file", disable=not progress):
            outcomes[path] = outputs.save(path, result)
    done = [outcome for outcome in outcomes.values() if outcome]
    tables = [pd.DataFrame(each.events).assign(video=each.source) for each in done if each.events]
    if events and tables:
        write_csv(pd.concat(tables), events, "table of events")
    return done


class _Outputs:
    """The CSVs in a folder. One is replaced only if it is unedited, and of the same recording."""

    def __init__(self, folder: Path, paths: list[str], recipe: str) -> None:
        with suppress(OSError):  # The next line says what is wrong.
            (folder / RECEIPTS).mkdir(parents=True, exist_ok=True)
        check_output(folder / RECEIPTS / "trial.json", "receipt")
        self.folder, self.recipe = folder, recipe
        self.states = {path: _state(Path(path)) for path in paths}
        self.stems = Counter(Path(path).stem.casefold() for path in paths)
        self.taken = {file.name.casefold() for file in folder.iterdir()}
        self.earlier: dict[str, dict[Path, Receipt]] = defaultdict(dict)
        for file in sorted((folder / RECEIPTS).glob("*.csv.json")):
            with suppress(ValueError, TypeError):  # Without a receipt, a CSV is the user's.
                receipt = Receipt(**json.loads(file.read_bytes()))
                self.earlier[receipt.source][folder / file.stem] = receipt
                self.taken.add(file.stem.casefold())

    def reserve(self, table: Path) -> None:
        """Keep another table and the inputs' CSVs from replacing each other."""
        check_output(table, "table of events", self.states)
        if table.resolve().parent.samefile(self.folder):
            if (self.folder / RECEIPTS / f"{table.resolve().name}.json").exists():
                raise InputError(f"{table}: this is the CSV of an input; choose another name")
            self.taken.add(table.resolve().name.casefold())

    def size(self, path: str) -> int:
        return sum(file["size"] for file in self.states[path])

    def finished(self, path: str) -> Outcome | None:
        """What an earlier run made of the same recording with the same settings."""
        for output, receipt in self.earlier[path].items():
            same = receipt.recording == _digest(self.states[path]) and receipt.recipe == self.recipe
            if same and output.exists():
                notes = tuple(receipt.notes)
                if _edited(output, receipt):
                    notes += (f"{output} was edited, and is kept; delete it to track again",)
                return Outcome(path, output, "kept", notes, events=receipt.events)
        return None

    def save(self, path: str, result: Result) -> Outcome:
        output, said = self._place(path)
        if not result.csv:
            return Outcome(path, output, "failed", error=result.error)
        recipe = "" if result.error else self.recipe
        recording = _digest(self.states[path])
        receipt = Receipt(path, recording, recipe, _digest(result.csv), result.notes, result.events)
        self.taken.add(output.name.casefold())
        try:
            with atomic(output, "track") as scratch:
                scratch.write_bytes(result.csv)
                # In this order, an interruption never leaves a CSV with another's receipt.
                output.unlink(missing_ok=True)
                with atomic(self.folder / RECEIPTS / f"{output.name}.json", "receipt") as file:
                    file.write_text(json.dumps(receipt._asdict()))
        except InputError as refusal:
            return Outcome(path, output, "failed", result.notes, str(refusal))
        status = "failed" if result.error else "tracked"
        return Outcome(path, output, status, result.notes + said, result.error, result.events)

    def _place(self, path: str) -> tuple[Path, tuple[str, ...]]:
        """Where an input's CSV goes, and what to tell the user if that is a new, longer name."""
        why = "its name is taken"
        for output, receipt in self.earlier[path].items():
            if not output.exists():
                return output, ()
            if _edited(output, receipt):
                why = f"{output} was edited, and is kept"
            elif receipt.recording != _digest(self.states[path]):
                why = f"{output} is of an earlier recording, and is kept"
            else:
                return output, ()
        name = next(name for name in self._names(Path(path)) if name.casefold() not in self.taken)
        output = self.folder / name
        if output.stem == Path(path).stem:
            return output, ()
        return output, (f"{path}: {why}, so its CSV is {output}",)

    def _names(self, path: Path) -> Iterator[str]:
        if self.stems[path.stem.casefold()] == 1:
            yield f"{path.stem}.csv"
        yield f"{path.parent.name}-{path.name}.csv"
        for number in count(2):
            yield f"{path.parent.name}-{path.name}-{number}.csv"


def _edited(output: Path, receipt: Receipt) -> bool:
    return _digest(output.read_bytes()) != receipt.csv


def _state(path: Path) -> list[dict]:
    """The name, size and time of change of an input, or of each picture in it."""
    state = []
    with suppress(OSError, InputError):  # Tracking it will say what is wrong.
        for file in list_pictures(path) if path.is_dir() else [path]:
            stat = file.stat()
            state.append({"name": file.name, "size": stat.st_size, "time": stat.st_mtime_ns})
    return state


def _absolute(source: str | Path) -> str:
    return str(source) if "://" in str(source) else str(Path(source).absolute())


def _digest(data: object) -> str:
    return hashlib.sha256(data if isinstance(data, bytes) else ascii(data).encode()).hexdigest()
