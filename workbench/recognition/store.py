"""The gallery's SQLite file. docs/recognition.md describes the format."""

import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from workbench.errors import InputError

FORMAT = 1
APPLICATION_ID = b"WBgl"
PATIENCE = 120.0  # seconds to wait for another program that is writing
TABLE = """CREATE TABLE views (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL, yaw REAL NOT NULL, crop BLOB NOT NULL,
    recogniser TEXT NOT NULL, descriptor BLOB NOT NULL, checksum INTEGER NOT NULL)"""

# Closing any handle on a file drops all of the process's POSIX locks on it, so threads take turns.
_TURN = threading.RLock()


class Row(NamedTuple):
    """One view of one person."""

    name: str
    yaw: float
    crop: bytes  # JPEG
    recogniser: str  # names the model that made the descriptor
    descriptor: bytes

    @property
    def checksum(self) -> int:
        labels = f"{self.name} {self.yaw + 0.0:.3f} {self.recogniser}".encode()
        return zlib.crc32(self.descriptor, zlib.crc32(self.crop, zlib.crc32(labels)))


class Store:
    """Reads the file whole and checks it, and reads it again only when it has changed."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser().absolute()
        self._rows: dict[int, Row] = {}
        self._stamp: tuple = ()

    def read(self) -> dict[int, Row]:
        """Every view by its id. The same object comes back for as long as the file is the same."""
        with self._open(write=False):
            return self._rows

    def add(self, rows: list[Row], replacing: dict[int, Row] | None = None) -> None:
        """Add views and rewrite others, all or nothing. Makes the file if there is none."""
        with self._open(write=True, create=True) as database:
            kept = [(id_, row) for id_, row in (replacing or {}).items() if id_ in self._rows]
            after = dict(self._rows)
            for id_, row in [*kept, *((None, row) for row in rows)]:
                values = (id_, *row, row.checksum)
                written = database.execute("REPLACE INTO views VALUES (?,?,?,?,?,?,?)", values)
                after[written.lastrowid or 0] = row
            database.commit()
            self._rows, self._stamp = after, self._stamp_of(database)

    def remove(self, name: str) -> None:
        """Delete a person, and leave none of their bytes in the file."""
        with self._open(write=True) as database:
            if all(row.name != name for row in self._rows.values()):
                raise InputError(f"{self.path}: nobody is enrolled as {name!r}; check the spelling")
            database.execute("DELETE FROM views WHERE name = ?", (name,))
            database.commit()
            database.execute("VACUUM")  # secure_delete misses copies left when pages were split

    @contextmanager
    def _open(self, write: bool, create: bool = False) -> Iterator[sqlite3.Connection]:
        """A connection in a transaction, with `_rows` up to date. A writer has the file alone."""
        try:
            with _TURN:
                self._check_header(create)
                uri = f"{self.path.as_uri()}?mode=rw"
                with closing(sqlite3.connect(uri, PATIENCE, uri=True)) as database:
                    database.executescript("PRAGMA secure_delete=ON; PRAGMA temp_store=MEMORY")
                    database.execute("BEGIN EXCLUSIVE" if write else "BEGIN")
                    if write:
                        database.execute("PRAGMA locking_mode=EXCLUSIVE")
                    self._refresh(database, create)
                    yield database
        except FileNotFoundError as error:
            remedy = "make its folder first" if create else "check the path, or enroll someone"
            raise InputError(f"{self.path}: no such gallery; {remedy}") from error
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}; name a file of your own") from error
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            cause = getattr(error, "sqlite_errorname", "")
            if any(word in cause for word in ("BUSY", "READONLY", "FULL", "IOERR", "CANTOPEN")):
                remedy = "check its permissions, the free space and other programs that use it"
                raise InputError(f"{self.path}: {error}; {remedy}") from error
            raise InputError(f"{self.path}: the gallery is damaged; restore a backup") from error

    def _check_header(self, create: bool) -> None:
        """Refuse a foreign file before SQLite, which may repair what it opens, can touch it."""
        if create and not self.path.exists():
            self.path.touch(0o600)
        header = b"not a file"
        if self.path.is_file() or not self.path.exists():
            with self.path.open("rb") as file:
                header = file.read(100)
        if header and (header[:15] != b"SQLite format 3" or header[68:72] != APPLICATION_ID):
            raise InputError(f"{self.path}: not a gallery, or damaged; name another file")
        if int.from_bytes(header[60:64]) > FORMAT:
            raise InputError(f"{self.path}: made by a newer release; upgrade workbench to open it")

    def _refresh(self, database: sqlite3.Connection, create: bool) -> None:
        if not database.execute("PRAGMA application_id").fetchone()[0]:  # an empty file
            self._rows, self._stamp = {}, ()
            if create:
                self.path.chmod(0o600)
                database.execute(f"PRAGMA application_id={int.from_bytes(APPLICATION_ID)}")
                database.execute(f"PRAGMA user_version={FORMAT}")
                database.execute(TABLE)
                database.commit()  # now the header is sound, whatever becomes of the enrolment
        elif (stamp := self._stamp_of(database)) != self._stamp:
            if database.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
                raise sqlite3.DatabaseError
            rows = {}
            for id_, *values, checksum in database.execute("SELECT * FROM views ORDER BY id"):
                kinds = [type(value) for value in values]
                if kinds != [str, float, bytes, str, bytes] or Row(*values).checksum != checksum:
                    raise sqlite3.DatabaseError
                rows[id_] = Row(*values)
            self._rows, self._stamp = rows, stamp

    def _stamp_of(self, database: sqlite3.Connection) -> tuple:
        """Changes with every write, even within one tick of the file's clock."""
        status = self.path.stat()
        added = database.execute("SELECT seq FROM sqlite_sequence").fetchall()
        vacuums = database.execute("PRAGMA schema_version").fetchall()
        return status.st_ino, status.st_size, status.st_mtime_ns, added, vacuums
