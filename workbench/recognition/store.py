"""The gallery's SQLite file. docs/recognition.md describes the format."""

import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from workbench.errors import InputError
from workbench.recognition.networks import BUILT_IN

FORMAT = 3
APPLICATION_ID = int.from_bytes(b"WBgl")
PATIENCE = 120.0  # seconds to wait for another program that is writing
TABLE = """CREATE TABLE views (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL, yaw REAL NOT NULL, crop BLOB NOT NULL,
    recogniser TEXT NOT NULL, descriptor BLOB NOT NULL)"""


def one_spelling(name: str) -> str:
    """Unicode can write é as one character or as two. This is the form with one, NFC."""
    return unicodedata.normalize("NFC", name)


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """A gallery of any format that this release knows, checked for damage."""
    with _connect(path) as database:
        database.execute("BEGIN")
        if _format(database, path) == 0:
            database.execute(TABLE.replace("TABLE", "TEMP TABLE"))  # nobody, and nothing written
        database.execute("SELECT name FROM views LIMIT 1")
        if database.execute("PRAGMA quick_check").fetchone()[0] != "ok":
            raise sqlite3.DatabaseError
        try:
            yield database
        except (TypeError, ValueError) as error:  # a cell holds what its column never does
            raise sqlite3.DataError from error


@contextmanager
def writing(path: Path, create: bool = False) -> Iterator[sqlite3.Connection]:
    """One transaction, all or nothing, which also brings the file up to this release's format."""
    with _connect(path, create) as database:
        database.execute("BEGIN IMMEDIATE")
        found = _format(database, path)
        if found == 0:
            with suppress(PermissionError):  # a shared drive sets its own permissions
                path.chmod(0o600)
            database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            database.execute(TABLE)
        if found == 1:
            database.execute("ALTER TABLE views DROP COLUMN checksum")
            database.execute("UPDATE views SET name = one_spelling(name)")
        if found < 3:
            database.execute("CREATE TABLE network (reference TEXT NOT NULL)")
            database.execute("INSERT INTO network VALUES (?)", [BUILT_IN])
        database.execute(f"PRAGMA user_version = {FORMAT}")
        yield database
        database.commit()


def network(database: sqlite3.Connection) -> str:
    """The network that a gallery remembers. Before format 3 there was no choice."""
    if database.execute("PRAGMA user_version").fetchone()[0] < 3:
        return BUILT_IN
    return str(database.execute("SELECT reference FROM network").fetchone()["reference"])


def rebuild(path: Path) -> None:
    """Leave no deleted bytes behind: secure_delete misses the copies made as pages were split."""
    with _connect(path) as database:
        database.execute("VACUUM")


@contextmanager
def _connect(path: Path, create: bool = False) -> Iterator[sqlite3.Connection]:
    """A connection on which whatever goes wrong with the file is an InputError."""
    try:
        if create and not path.exists():
            path.touch(0o600)
        path.stat()  # SQLite would make a missing file
        if not path.is_file():
            raise InputError(f"{path}: not a gallery; name another file")
        with closing(sqlite3.connect(path, PATIENCE)) as database:
            database.row_factory = sqlite3.Row
            database.create_function("one_spelling", 1, one_spelling)
            database.executescript("PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")
            yield database
    except FileNotFoundError as error:
        remedy = "make its folder first" if create else "check the path, or enroll someone"
        raise InputError(f"{path}: no such gallery; {remedy}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; name a file of your own") from error
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        cause = getattr(error, "sqlite_errorname", "")
        if "NOTADB" in cause:
            raise InputError(f"{path}: not a gallery, or damaged; name another file") from error
        if any(word in cause for word in ("BUSY", "READONLY", "FULL", "IOERR", "CANTOPEN")):
            remedy = "check its permissions, the free space and other programs that use it"
            raise InputError(f"{path}: {error}; {remedy}") from error
        raise InputError(f"{path}: the gallery is damaged; restore a backup") from error


def _format(database: sqlite3.Connection, path: Path) -> int:
    """The file's format, or 0 if it is empty. A foreign or a newer file is refused."""
    application = database.execute("PRAGMA application_id").fetchone()[0]
    version = database.execute("PRAGMA user_version").fetchone()[0]
    if path.stat().st_size == 0:
        return 0
    if application != APPLICATION_ID or version < 1:
        raise InputError(f"{path}: not a gallery, or damaged; name another file")
    if version > FORMAT:
        raise InputError(f"{path}: made by a newer release; upgrade head-rotation-workbench")
    return version
