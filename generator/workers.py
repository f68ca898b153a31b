"""A process pool in which a crash or a hang costs only the job that caused it."""

import asyncio
import faulthandler
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from functools import cache, partial
from typing import TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

SECONDS_PER_JOB = 30
MAX_WORKERS = 16  # beyond this, the main process cannot feed them
JOBS_QUEUED_PER_WORKER = 8


class JobFailed(Exception):  # noqa: N818
    """The job raised an error, killed its worker or ran out of time."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    def __init__(self) -> None:
        self.count = min(available_cores(), MAX_WORKERS)
        # Callers hold this while they load a job's input, so that waiting jobs take no memory.
        self.room = asyncio.Semaphore(self.count * JOBS_QUEUED_PER_WORKER)
        self._pool: Executor | None = None
        self._spare: Executor | None = None
        self._spare_is_free = asyncio.Lock()

    async def run(
        self,
        function: Callable[[*Arguments], T],
        *arguments: *Arguments,
        seconds: float = SECONDS_PER_JOB,
    ) -> T:
        job = partial(_watched, seconds, partial(function, *arguments))
        pool = self._pool = self._pool or _new_pool(self.count)
        try:
            return await asyncio.wrap_future(pool.submit(job))
        except BrokenExecutor:
            if self._pool is pool:
                self._pool = None
        # A dead worker fails every job in the pool. Running each alone shows the guilty one.
        async with self._spare_is_free:
            spare = self._spare = self._spare or _new_pool(1)
            try:
                return await asyncio.wrap_future(spare.submit(job))
            except BrokenExecutor:
                self._spare = None
                raise JobFailed(f"its worker crashed or took over {seconds:.0f} s") from None

    def close(self) -> None:
        """Workers hold nothing worth waiting for, and an interrupted job may run for long."""
        for process in multiprocessing.active_children():
            process.kill()
        for pool in self._pool, self._spare:
            if pool:
                pool.shutdown(cancel_futures=True)


def _new_pool(size: int) -> Executor:
    # Forking is unsafe beside the crawler's threads, and macOS and Windows spawn anyway.
    return ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _prepare_worker)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@cache
def _nowhere() -> int:
    return os.open(os.devnull, os.O_WRONLY)


def _watched(seconds: float, job: Callable[[], T]) -> T:
    # This watchdog is a C thread, so it fires even while a parser holds the GIL.
    faulthandler.dump_traceback_later(seconds, exit=True, file=_nowhere())
    try:
        return job()
    except Exception as error:
        raise JobFailed(f"{type(error).__name__}: {error}"[:200]) from error
    finally:
        faulthandler.cancel_dump_traceback_later()
