"""Compiled templates, kept between builds: compiling takes longer than rendering a small site."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from jinja2.bccache import Bucket, BytecodeCache

_DIGEST_SIZE = sha256().digest_size


class CheckedBytecodeCache(BytecodeCache):
    """Jinja's own cache would run damaged bytecode, so each file here starts with its digest."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            stored = (self._folder / bucket.key).read_bytes()
            digest, code = stored[:_DIGEST_SIZE], stored[_DIGEST_SIZE:]
            if sha256(code).digest() == digest:
                bucket.bytecode_from_string(code)

    def dump_bytecode(self, bucket: Bucket) -> None:
        code = bucket.bytecode_to_string()
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / bucket.key).write_bytes(sha256(code).digest() + code)
