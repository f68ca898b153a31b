"""The disposable store in .annai/: compressed records in SQLite, by key."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import filelock
import msgspec
import zstandard

from generator.errors import AnnaiError

T = TypeVar("T")

FILE_NAME = "cache.sqlite"
DAYS_KEPT_UNUSED = 45
MAX_UNUSED_BYTES = 500_000_000

# `entries` is apart from `contents` so that noting a use does not rewrite a large row.
_SET_UP = """
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS contents (key TEXT PRIMARY KEY, stamp TEXT, value BLOB);
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, size INT, used INT) WITHOUT ROWID;
"""
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class DamagedCacheError(AnnaiError):
    pass


def digest(*parts: object) -> str:
    """A short name for some bytes, text or records."""
    return hashlib.sha256(msgspec.msgpack.encode(parts, order="deterministic")).hexdigest()[:32]


@cache
def code_version() -> str:
    """Changes with the code that reads, splits and recommends, whose cached results it stamps."""
    package = Path(__file__).parent
    parts = ("language", "model", "reading", "recommend", "senses")
    files = [file for part in parts for file in sorted((package / part).rglob("*.py"))]
    return digest([file.read_bytes() for file in (*files, package / "urls.py")])


class Cache:
    """Each key holds one value, with a stamp that says what the value was made from.

    Use it from one thread.
    """

    def __init__(self, folder: Path, today: date) -> None:
        self._file = folder / FILE_NAME
        self._today = today.toordinal()
        self._used: set[str] = set()
        self._compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
        self._decompressor = zstandard.ZstdDecompressor()
        self._connection: sqlite3.Connection | None = None

    def get(self, key: str, kind: type[T], stamp: str = "") -> T | None:
        rows = self._run("SELECT value FROM contents WHERE key = ? AND stamp = ?", key, stamp)
        if not rows:
            return None
        self._used.add(key)
        try:
            return msgspec.msgpack.decode(self._decompressor.decompress(rows[0][0]), type=kind)
        except msgspec.ValidationError:  # stored by another version
            return None
        except (zstandard.ZstdError, ValueError, TypeError, MemoryError):
            raise DamagedCacheError(f"{self._file}: a record is damaged; delete it") from None

    def has(self, key: str, stamp: str = "") -> bool:
        self._used.add(key)
        return bool(self._run("SELECT 1 FROM contents WHERE key = ? AND stamp = ?", key, stamp))

    def put(self, key: str, value: object, stamp: str = "") -> None:
        packed = self._compressor.compress(msgspec.msgpack.encode(value))
        self._used.add(key)
        self._run("REPLACE INTO entries VALUES (?, ?, ?)", key, len(packed), self._today)
        self._run("REPLACE INTO contents VALUES (?, ?, ?)", key, stamp, packed)

    def forget(self, key: str) -> None:
        self._run("DELETE FROM contents WHERE key = ?", key)
        self._run("DELETE FROM entries WHERE key = ?", key)

    def prune(self) -> None:
        """Of what this build did not use, remove the old, and the oldest beyond a total size."""
        unused_bytes = 0
        for key, size, used in self._run("SELECT key, size, used FROM entries ORDER BY used DESC"):
            if key not in self._used:
                unused_bytes += size
                if unused_bytes > MAX_UNUSED_BYTES or self._today - used > DAYS_KEPT_UNUSED:
                    self.forget(key)
            elif used != self._today:
                self._run("UPDATE entries SET used = ? WHERE key = ?", self._today, key)
        with self._database() as database:
            database.executescript("PRAGMA incremental_vacuum")  # `execute` frees only one page

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _run(self, statement: str, *parameters: object) -> list[Any]:
        with self._database() as database:
            return database.execute(statement, parameters).fetchall()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            if self._connection is None:
                self._connection = sqlite3.connect(self._file, isolation_level=None)
                self._connection.text_factory = lambda text: text.decode(errors="replace")
                self._connection.executescript(_SET_UP)
            yield self._connection
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF in _DAMAGE:
                raise DamagedCacheError(f"{self._file}: {error}; delete it") from None
            raise AnnaiError(f"{self._file}: {error}; is the disk full or read-only?") from None


@contextmanager
def sole_use(folder: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Keep other builds of this portal waiting. The system frees the lock if this one is killed."""
    folder.mkdir(exist_ok=True)
    lock = filelock.FileLock(folder / "build.lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        on_wait()
        lock.acquire()
    try:
        (folder / ".gitignore").write_text("*\n")
        yield
    finally:
        lock.release()


def discard_cache(folder: Path) -> None:
    for file in folder.glob(f"{FILE_NAME}*"):
        file.unlink()
