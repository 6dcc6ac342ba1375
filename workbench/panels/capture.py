"""Getting video from the browser, which may be on another machine than the kernel."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, Any

import anywidget
import cv2
import numpy as np
import traitlets

from workbench.errors import InputError

RECORDED: set[Path | None] = set()  # what a camera has filmed, of which a notebook keeps no picture


@contextmanager
def new_file(wanted: Path) -> Iterator[Path]:
    """Claim `wanted`, or name-2, name-3... if it is taken. The claim goes if the block fails."""
    wanted = wanted.expanduser().absolute()
    for number in count(1):
        path = wanted.with_stem(f"{wanted.stem}-{number}") if number > 1 else wanted
        try:
            wanted.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                path.touch(exist_ok=False)
                break
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}; choose another folder") from error
    try:
        yield path
    except BaseException:
        path.unlink()
        raise


class Upload(anywidget.AnyWidget):
    """A button that copies a file of any size into `folder`, and then calls `arrived(path)`."""

    _esm = Path(__file__).with_suffix(".js")
    _css = Path(__file__).with_suffix(".css")
    camera = traitlets.Bool().tag(sync=True)

    def __init__(self, folder: Path, arrived: Callable[[Path], object], **traits: Any) -> None:
        super().__init__(**traits)
        self.folder, self.arrived = folder, arrived
        self._parts: IO[bytes] | None = None
        self.on_msg(self._answer)

    def _answer(self, _: object, message: dict, buffers: list) -> None:
        problem = ""
        try:
            self.receive(message, bytes(buffers[0]))
        except Exception as error:  # The browser waits for an answer, and shows this one.
            problem = str(error) or repr(error)
        self.send({"id": message["id"], "error": problem})

    def receive(self, message: dict, data: bytes) -> None:
        """Take a "part" of a file, or the message that the "file" is whole."""
        if self._parts is None or message.get("start") == 0:
            self._parts = TemporaryFile()  # noqa: SIM115 (it stays open between messages)
        if message["kind"] == "part":
            self._parts.write(data)
            return
        parts, self._parts = self._parts, None
        with parts, new_file(self.folder / Path(message["name"]).name) as path:
            if not 0 < message["size"] == parts.tell():
                raise InputError(f"{message['name']}: it came empty or in part; try again")
            parts.seek(0)
            with path.open("wb") as file:
                copyfileobj(parts, file)
        if self.camera:
            RECORDED.add(path)
        self.arrived(path)


class Camera(Upload):
    """Buttons that start the browser's camera and record it. A recording arrives as an upload.

    `seen(frame, time)` gets RGB frames as quickly as it takes them, and None when they stop.
    """

    def __init__(
        self,
        folder: Path,
        arrived: Callable[[Path], object],
        seen: Callable[[np.ndarray | None, float], object],
    ) -> None:
        super().__init__(folder, arrived, camera=True)
        self.seen = seen

    def receive(self, message: dict, data: bytes) -> None:
        if message["kind"] == "frame":
            frame = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)
            self.seen(frame, message["time"])
        elif message["kind"] == "off":
            self.seen(None, 0)
        else:
            super().receive(message, data)
