"""Replacing one file in one step."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from generator.errors import AnnaiError

TEMPORARY_SUFFIX = ".annai-tmp"


def temporary_sibling(path: Path) -> Path:
    """Always the same name, so that the next run finds what a killed one left."""
    return path.with_name(f".{path.name}{TEMPORARY_SUFFIX}")


def write_failure(path: Path, error: OSError) -> AnnaiError:
    return AnnaiError(
        f"cannot write {path}: {error.strerror or error}; "
        "check the disk's free space and the folder's permissions, then try again"
    )


@contextmanager
def staged_write(path: Path, content: bytes) -> Iterator[None]:
    """Take the disk space on entry, and replace the file only if the block succeeds."""
    target = path.resolve()
    staged = temporary_sibling(target)
    try:
        try:
            staged.unlink(missing_ok=True)
            differs = not target.is_file() or target.read_bytes() != content
            if differs:
                _write_durably(staged, content)
        except OSError as error:
            raise write_failure(path, error) from None
        yield
        if differs:
            staged.replace(target)
    finally:
        with suppress(OSError):
            staged.unlink()


def _write_durably(path: Path, content: bytes) -> None:
    with path.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
