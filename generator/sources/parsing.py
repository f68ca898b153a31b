"""Parsing what others wrote: in a worker, and only once."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from generator.cache import code_version, digest
from generator.context import Context
from generator.workers import SECONDS_PER_JOB

T = TypeVar("T")


@cache
def _parsers_version() -> str:
    modules = sorted(Path(__file__).parent.glob("*.py"))
    return digest(code_version(), [module.read_bytes() for module in modules])


async def parse_once(
    context: Context,
    subject: str,
    kind: type[T],
    job: Callable[[], T],
    made_from: object,
    seconds: float = SECONDS_PER_JOB,
) -> T:
    """The job's result, from the cache while `made_from` stays the same. Raises JobFailed."""
    key, stamp = (
        f"parsed {digest(subject.encode(errors='replace'))}",
        digest(_parsers_version(), made_from),
    )
    value = context.cache.get(key, kind, stamp)
    if value is None:
        value = await context.workers.run(job, seconds=seconds)
        context.cache.put(key, value, stamp)
    return value
