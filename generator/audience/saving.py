"""Writing the file that a command makes: whole or not at all, and never over another unasked."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from generator.errors import UsageError
from generator.output.files import temporary_sibling, write_failure

STANDARD_OUTPUT = Path("-")


def check_target(out: Path, inputs: Sequence[Path], force: bool) -> None:
    for path in inputs:
        if not path.is_file():
            raise UsageError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
    if out == STANDARD_OUTPUT:
        return
    if not out.parent.is_dir():
        raise UsageError(f"{out.parent}: no such folder")
    if out.exists():
        if any(out.samefile(path) for path in inputs):
            raise UsageError(f"{out} is what is being read; choose another file with --out")
        if not out.is_file():
            raise UsageError(f"{out} is not a file; name one with --out")
        if not force:
            raise UsageError(f"{out} exists; replace it with --force, or choose another with --out")


def save(out: Path, pieces: Iterable[bytes]) -> None:
    if out == STANDARD_OUTPUT:
        sys.stdout.buffer.writelines(pieces)
        return
    staged = temporary_sibling(out)
    try:
        staged.unlink(missing_ok=True)
        with staged.open("xb") as file:
            file.writelines(pieces)
        staged.replace(out)
    except OSError as error:
        raise write_failure(out, error) from None
    finally:
        staged.unlink(missing_ok=True)
