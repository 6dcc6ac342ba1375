"""A video file as a clip."""

import threading
from array import array
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from weakref import WeakSet

import numpy as np
from av import VideoFrame
from av.video.reformatter import VideoReformatter

from workbench.errors import InputError
from workbench.media.base import Clip, Numbered
from workbench.media.decoding import Decoder, Display
from workbench.media.inputs import SIZE_LIMIT, check_size
from workbench.media.seeking import Index, Seeker, index_from_packets, stamp_of

LATE = 0.2  # seconds by which a picture may start after the sound without comment


class Video(Clip):
    """A video file. Its frames are listed only when `len`, `times` or indexing needs them."""

    def __init__(self, path: Path, fps: float | None, threads: int) -> None:
        with closing(Decoder(path, threads=1)) as decoder:
            # The decoder reports no size when it has refused the frames.
            first = next(decoder.decode(decoder.packets()), None) if decoder.codec.width else None
            stream = decoder.stream
            aspect = float(stream.sample_aspect_ratio or 1)
            super().__init__(path.name, fps or float(stream.guessed_rate or 25))
            seconds = (decoder.container.duration or 0) / 1e6
            self.expected = stream.frames or round(seconds * self._rate) or None
            began = (decoder.container.start_time or 0) / 1e6
        if first is None:
            raise InputError(f"{path}: no frame of it decodes within {SIZE_LIMIT}; re-encode it")
        if fps and first.pts is not None:
            self._note(f"{path}: its own timestamps are used, not fps={fps:g}")
        if (late := (first.time or 0) - began) > LATE:
            self._note(
                f"{path}: the picture starts {late:.2f} s into the file; times count from its "
                "first frame, so add that to match a player's clock"
            )
        check_size(path, round(first.width * aspect), first.height)
        self.path: Path = path.absolute()
        self._first, self._threads = first, threads
        self._display = Display(first, aspect)
        self._lock, self._scaler = threading.RLock(), VideoReformatter()
        self._index: Index | None = None
        self._seeker: Seeker | None = None
        self._readers: WeakSet[Decoder | Seeker] = WeakSet()
        self._last_number, self._last_frame = 0, first

    @property
    def times(self) -> np.ndarray:
        return self._listed().times

    @property
    def fps(self) -> float:
        return (len(self) - 1) / float(self.times[-1]) if self.times[-1] else self._rate

    def _from(self, start: float, grey: bool) -> Numbered:
        scaler = VideoReformatter()
        for number, time, frame in self._seek_and_decode(start) if start > 0 else self._decode():
            if time >= start:
                yield number, time, self._display(frame, grey, scaler)

    def close(self) -> None:
        with self._lock:
            for reader in self._readers:
                reader.close()
            self._seeker = None

    def _decode(self) -> Iterator[tuple[int, float, VideoFrame]]:
        """One pass over the file. It lists the frames as it goes, and has the last word on them."""
        stamps, times, keys = array("q"), array("d"), array("q")
        with closing(Decoder(self.path, self._threads)) as decoder:
            self._readers.add(decoder)
            for time, frame in decoder.timed_frames(self._rate):
                stamps.append(stamp_of(frame))
                times.append(time)
                if frame.key_frame:
                    keys.append(stamp_of(frame))
                if decoder.damaged:
                    self._broke("is damaged or cut short near", time)
                yield len(times) - 1, time, frame
        if decoder.damaged or decoder.cut_short:
            self._broke("stops short at", times[-1])
        self._index = Index(stamps, times, keys)

    def _seek_and_decode(self, start: float) -> Iterator[tuple[int, float, VideoFrame]]:
        """Begin at the key frame before `start`, if the file's packets tell the frames' numbers.

        If they do not, or a fault turns up, only decoding from the beginning can count the frames.
        """
        number = 0
        if index := self._listed_quickly():
            number = int(np.searchsorted(index.times, start))
            with closing(Seeker(self.path, index, self._threads)) as seeker:
                self._readers.add(seeker)
                while (frame := seeker.frame(number)) and not seeker.decoder.damaged:
                    yield number, float(index.times[number]), frame
                    number += 1
                if number == len(index.times):
                    next(seeker.frames, None)  # A file shows that it is cut short only at its end.
                    if seeker.decoder.cut_short:
                        self._broke("stops short at", index.times[-1])
                    return
        yield from islice(self._decode(), number, None)

    def _broke(self, how: str, time: float) -> None:
        if not self.broken:
            self.broken = True
            self._note(
                f"{self.path}: the recording {how} {time:.2f} s, and is read as far as it "
                "decodes; copy it again if you can"
            )

    def _listed(self) -> Index:
        return self._listed_quickly() or self._list_by_decoding()

    def _listed_quickly(self) -> Index | None:
        self._index = self._index or index_from_packets(self.path, self._first)
        return self._index

    def _list_by_decoding(self) -> Index:
        for _ in self._decode():
            pass
        return self._listed()

    def _frame(self, number: int) -> np.ndarray:
        with self._lock:
            if number != self._last_number:
                # A packet that was listed as a frame may turn out not to decode.
                frame = self._seek(self._listed(), number)
                frame = frame or self._seek(self._list_by_decoding(), number)
                if frame is None:
                    raise InputError(f"{self.path}: frame {number} does not decode; re-encode it")
                self._last_number, self._last_frame = number, frame
            return self._display(self._last_frame, False, self._scaler)

    def _seek(self, index: Index, number: int) -> VideoFrame | None:
        if self._seeker is None or self._seeker.index is not index:
            self._seeker = Seeker(self.path, index, self._threads)
            self._readers.add(self._seeker)
        return self._seeker.frame(number)
