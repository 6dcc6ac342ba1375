"""Tracking one input as a job, and spreading jobs over processes or a cluster."""

import io
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Generator, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.connection import wait
from typing import Any, NamedTuple

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from workbench.errors import InputError
from workbench.media.clips import open_clip
from workbench.tracking import track

CRASHED = "its worker crashed, perhaps for lack of memory; try it alone"


class Result(NamedTuple):
    """What tracking one input gave."""

    csv: str = ""
    notes: tuple[str, ...] = ()  # what the user should know about it
    error: str = ""  # why there is no CSV, or why some of its rows are empty


Results = Generator[tuple[str, Result], None, None]


def track_one(source: str, fps: float | None = None, threads: int = 1, **settings: Any) -> Result:
    """Track with `threads` for decoding. The rest is too small to gain from more than one."""
    clip = open_clip(source, fps, threads=threads)
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        result = track(clip, **settings)
    result.to_csv(text := io.StringIO())
    notes = list(clip.notes)
    if np.isnan(result.raw).all():
        notes.append(f"{source}: no frame has an answer")
    elif returns := int(result.visit.max()):
        notes.append(
            f"{source}: the head was lost and found again {returns} time(s), and may then be "
            "someone else; see the column `visit`"
        )
    unread = len(clip.unreadable)
    error = f"{source}: {unread} picture(s) could not be read, and their rows are empty"
    return Result(text.getvalue(), tuple(notes), error if unread else "")


def run_on(executor: Executor, sources: list[str], settings: dict) -> Results:
    """Yield each source's result as it comes. A job that fails gives a result with an error."""
    futures = {executor.submit(track_one, source, **settings): source for source in sources}
    try:
        for future in as_completed(futures):
            source = futures.pop(future)  # Only the results not yet saved are held.
            if isinstance(error := future.exception(), BrokenProcessPool):
                yield source, Result(error=f"{source}: {CRASHED}")
            elif isinstance(error, InputError):
                yield source, Result(error=str(error))
            else:
                yield source, Result(error=f"{source}: {error!r}") if error else future.result()
    finally:
        for future in futures:
            future.cancel()


def run_here(sources: list[str], settings: dict, workers: int | None) -> Results:
    """`run_on` local processes. A crash takes its whole pool down, so the suspects run alone."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    if sources and not workers:
        settings = settings | {"threads": max(1, cores // len(sources))}
    queue = [sources] if sources else []
    while queue:
        group, lost = queue.pop(), set()
        size = min(workers or cores, len(group), 61 if sys.platform == "win32" else len(group))
        with _pool(size) as pool:
            for source, result in run_on(pool, group, settings):
                if result.error.endswith(CRASHED) and len(group) > 1:
                    lost.add(source)
                else:
                    yield source, result
        again = [source for source in group if source in lost]
        queue += filter(None, [again[size:], *([source] for source in again[:size])])


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """A Dask cluster, as a standard executor."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask; install this package's `dask` extra") from error
    try:
        client = Client(address, timeout=5, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{address}: no Dask scheduler answers there; check the address"
        ) from error
    with client:
        yield client.get_executor(pure=False)


@contextmanager
def _pool(size: int) -> Iterator[Executor]:
    context = multiprocessing.get_context("spawn")
    line, held = context.Pipe(duplex=False)
    with ProcessPoolExecutor(size, context, _start_worker, (line,)) as pool:
        try:
            yield pool
        finally:
            held.close()


def _start_worker(line: Any) -> None:
    """Make a worker end as soon as its parent lets go of `line`, by finishing or being killed."""

    def watch() -> None:
        wait([line])
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore")  # They go back as the result's notes.
    threading.Thread(target=watch, daemon=True).start()
