"""Tracking one input as a job, and spreading jobs over processes or a cluster."""

import logging
import os
import signal
import threading
import warnings
from collections.abc import Generator, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, as_completed
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

import loky
import psutil

from workbench.errors import InputError

if TYPE_CHECKING:
    from workbench.media.base import Clip
    from workbench.tracking.tracks import Track

CRASHED = "its worker crashed, perhaps for lack of memory; try it alone"


class Result(NamedTuple):
    """What tracking one input gave."""

    csv: bytes = b""
    notes: tuple[str, ...] = ()  # what the user should know about it
    error: str = ""  # why there is no CSV, or why it is incomplete
    events: dict[str, list] | None = None  # the columns of its events, if they were asked for


Results = Generator[tuple[str, Result], None, None]


def track_one(source: str, **settings: Any) -> Result:
    """A worker's job."""
    return tracked(source, **settings)[0]


def tracked(
    source: str,
    method: str | None = None,
    model: Any = None,
    fps: float | None = None,
    point: tuple[float, float] | None = None,
    start: float | None = None,
    end: float | None = None,
    everyone: bool = False,
    events: bool = False,
    threads: int = 1,
    progress: bool = False,
) -> "tuple[Result, Clip, list[Track]]":
    """Track with `threads` for decoding. The rest is too small to gain from more than one."""
    # These load slowly, and a new worker must first reach `_start_worker`.
    import cv2
    from threadpoolctl import threadpool_limits

    from workbench.media.clips import open_clip
    from workbench.media.output import csv_text
    from workbench.tracking.methods import frame_model
    from workbench.tracking.pipelines import follow_all, track
    from workbench.tracking.tracks import table_of

    cv2.setNumThreads(1)
    with open_clip(source, fps, threads=threads) as whole, threadpool_limits(1):
        whole.name = source  # Two inputs may have one name, and the notes must tell them apart.
        clip = whole.part(start, end)
        if events and clip.files:
            raise InputError(f"{source}: photos have no events; give a video, or their fps")
        if everyone:
            tracks = follow_all(clip, frame_model(method, model), progress)
            table = table_of(tracks)
        else:
            tracks = [track(clip, method, model=model, point=point, progress=progress)]
            table = tracks[0].to_frame()
    error = f"{source}: part of it could not be read; its CSV has the rest" if clip.broken else ""
    found = _events(tracks, everyone) if events else None
    return Result(csv_text(table).encode(), tracks[0].notes, error, found), clip, tracks


def _events(tracks: "list[Track]", everyone: bool) -> dict[str, list]:
    """The events in order of time, as plain columns that a receipt can hold."""
    import pandas as pd

    table = pd.concat(each.events().assign(person=each.person) for each in tracks)
    table = table.sort_values("start_s", kind="stable")
    return (table if everyone else table.drop(columns="person")).to_dict("list")


def run_on(executor: Executor, sources: list[str], settings: dict) -> Results:
    """Yield each source's result as it comes. A job that fails gives a result with an error."""
    jobs = {executor.submit(track_one, source, **settings): source for source in sources}
    try:
        yield from _collect(jobs)
    finally:
        for job in jobs:
            job.cancel()


def run_here(sources: list[str], settings: dict, workers: int | None) -> Results:
    """The same on local processes. A crash takes its whole pool down, so the suspects run alone."""
    if not sources:
        return
    size = min(workers or loky.cpu_count(), len(sources))
    threads = 1 if workers else loky.cpu_count() // size
    pool = loky.ProcessPoolExecutor(size, initializer=_start_worker, initargs=(os.getpid(),))
    lost = []
    try:
        jobs = {pool.submit(track_one, path, threads=threads, **settings): path for path in sources}
        for source, result in _collect(jobs):
            if result.error.endswith(CRASHED) and len(sources) > 1:
                lost.append(source)
            else:
                yield source, result
    finally:
        pool.shutdown(kill_workers=True)
    lost.sort(key=sources.index)
    for suspect in lost[:size]:
        yield from run_here([suspect], settings, workers)
    yield from run_here(lost[size:], settings, workers)


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """A Dask cluster, as a standard executor."""
    try:
        from distributed import Client
        from distributed.utils import silence_logging_cmgr
    except ImportError as error:
        raise InputError("--scheduler needs Dask; install this package's `dask` extra") from error
    try:
        client = Client(address, timeout=5, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers; check the address") from error
    with silence_logging_cmgr(logging.CRITICAL), client:  # It logs tracebacks when it is lost.
        yield client.get_executor(pure=False)


def _collect(jobs: dict[Future, str]) -> Results:
    for job in as_completed(jobs):
        source = jobs.pop(job)  # Only the results not yet saved are held.
        try:
            result = job.result()
        except InputError as error:
            result = Result(error=str(error))
        except BrokenExecutor:
            result = Result(error=f"{source}: {CRASHED}")
        except CancelledError:
            result = Result(error=f"{source}: the cluster was lost; run the batch again")
        except Exception as error:
            result = Result(error=f"{source}: {error!r}")
        yield source, result


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""

    def watch() -> None:
        psutil.Process(parent).wait()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore")  # They go back as the result's notes.
    threading.Thread(target=watch, daemon=True).start()
