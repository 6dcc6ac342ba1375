"""Exact random access to a video's frames."""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain, dropwhile
from pathlib import Path

import av
import numpy as np

from workbench.media.decoding import Decoder

NO_STAMP = -(2**62)
_ONE_FRAME_A_PACKET = "h264 hevc libdav1d vp8 vp9 mjpeg prores ffv1 mpeg2video"


class Index:
    """Every frame of a video, in the order shown."""

    def __init__(self, stamps: Iterable[int], times: Iterable[float], keys: Iterable[int]) -> None:
        self.stamps = np.array(stamps)  # The file's own, which may repeat, restart or be NO_STAMP.
        self.times = np.array(times)  # Seconds from the first frame.
        self.times.flags.writeable = False
        values, counts = np.unique(self.stamps, return_counts=True)
        unambiguous = np.intersect1d(values[counts == 1], np.array(keys))
        self.keys = np.flatnonzero(np.isin(self.stamps, unambiguous))  # Where decoding can start.


def stamp_of(item: av.Packet | av.VideoFrame) -> int:
    return NO_STAMP if item.pts is None else item.pts


def index_from_packets(path: Path, first: av.VideoFrame) -> Index | None:
    """List the frames without decoding them, if each packet is sure to be one frame."""
    with closing(Decoder(path, threads=1)) as decoder:
        codec = decoder.codec.name
        usual = decoder.format in ("mov", "matroska", "mpegts")
        if not usual or codec not in _ONE_FRAME_A_PACKET.split() or first.interlaced_frame:
            return None
        stamps, keys = [], [NO_STAMP]
        for packet in decoder.packets():
            if packet.pts is None or packet.is_corrupt or decoder.damaged:
                return None
            if packet.is_keyframe:
                if packet.pts <= keys[-1]:
                    return None  # The clock restarts.
                keys.append(packet.pts)
            hidden = codec == "vp8" and not memoryview(packet)[0] & 0x10
            if not (packet.is_discard or hidden):
                stamps.append(packet.pts)
    stamps.sort()
    if stamps[0] != first.pts:
        return None  # The recording starts between key frames.
    return Index(stamps, (np.array(stamps) - stamps[0]) * decoder.tick, keys)


class Seeker:
    """A decoder that stays where it stopped, so that the next frame costs one decode."""

    def __init__(self, path: Path, index: Index, threads: int) -> None:
        self.path, self.index, self.threads = path, index, threads
        self.ordered = bool(np.all(np.diff(index.stamps) >= 0))
        self.decoder = Decoder(path, threads)
        self.frames: Iterator[av.VideoFrame] = iter(())
        self.next = len(index.stamps)  # The number of the frame that `frames` gives next.
        self.wanted = NO_STAMP

    def close(self) -> None:
        self.decoder.close()

    def frame(self, number: int) -> av.VideoFrame | None:
        """Decode on from the last frame or from a key frame, whichever is nearer."""
        if number >= len(self.index.stamps):
            return None
        self.wanted = int(self.index.stamps[number])
        keys = [0, 0, *self.index.keys[self.index.keys <= number][-2:]]
        if not keys[-1] <= self.next <= number:
            self._start_at(keys[-1])
        frame = self._advance(number)
        if frame is None:  # Some key frames only begin to refresh the picture.
            self._start_at(keys[-2])
            frame = self._advance(number)
        return frame

    def _advance(self, number: int) -> av.VideoFrame | None:
        repeats = np.count_nonzero(self.index.stamps[self.next : number + 1] == self.wanted)
        self.next = len(self.index.stamps)  # Until the frame is found, the place is unknown.
        for frame in self.frames:
            repeats -= stamp_of(frame) == self.wanted
            if repeats == 0:
                self.next = number + 1
                return frame
            if self.ordered and stamp_of(frame) > self.wanted:
                break
        return None

    def _start_at(self, key: int) -> None:
        packets = self._hurried(self._packets_from(key))
        self.frames, self.next = self.decoder.decode(packets), key

    def _packets_from(self, key: int) -> Iterator[av.Packet]:
        """Formats land differently, so aim early and read on. Failing that, read from the start."""
        stamp = int(self.index.stamps[key])
        if key:
            with suppress(av.FFmpegError):
                early = stamp - int(1 / self.decoder.tick)
                self.decoder.container.seek(early, stream=self.decoder.stream)
                rest = self.decoder.packets()
                found = next((p for p in rest if p.is_keyframe and stamp_of(p) >= stamp), None)
                if found is not None and found.pts == stamp:
                    return chain([found], rest)
        self.decoder.close()
        self.decoder = Decoder(self.path, self.threads)
        return dropwhile(lambda packet: key and packet.pts != stamp, self.decoder.packets())

    def _hurried(self, packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
        """Have the decoder pass over earlier frames on which no other frame depends."""
        for packet in packets:
            if self.ordered and self.decoder.codec.name == "h264":
                passed = packet.pts is not None and packet.pts < self.wanted
                self.decoder.codec.skip_frame = "NONREF" if passed else "DEFAULT"
            yield packet
