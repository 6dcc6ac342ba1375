"""Exact random access to a video's frames."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, dropwhile
from pathlib import Path

import av
import numpy as np

from workbench.errors import InputError
from workbench.media.decoding import decode, format_of, open_video, packets, timed

NO_STAMP = -(2**62)
_ONE_FRAME_A_PACKET = "h264 hevc libdav1d vp8 vp9 mjpeg prores ffv1 mpeg2video"


@dataclass
class Index:
    """Every frame of a video, in the order shown."""

    stamps: np.ndarray  # The file's own timestamps, which may repeat, restart or be NO_STAMP.
    times: np.ndarray  # Seconds from the first frame.
    keys: np.ndarray  # Numbers of the frames at which decoding can start.


def make_index(path: Path, fps: float, threads: int) -> Index:
    """List the frames from the packets alone where that is safe, and otherwise by decoding."""
    container, stream = open_video(path, threads)
    with container:
        rows = _from_packets(path, stream)
    if rows is None:
        container, stream = open_video(path, threads)
        with container:
            frames = timed(decode(path, packets(path, stream), stream), stream, fps)
            rows = [(_stamp(frame), time, frame.key_frame) for time, frame in frames]
    stamps, times, is_key = map(np.array, zip(*rows, strict=True))
    _, which, count = np.unique(stamps, return_inverse=True, return_counts=True)
    times.flags.writeable = False
    return Index(stamps, times, np.flatnonzero(is_key & (count[which] == 1)))


def _from_packets(path: Path, stream: av.VideoStream) -> list[tuple[int, float, bool]] | None:
    codec, container = stream.codec_context.name, format_of(stream.container)
    if codec not in _ONE_FRAME_A_PACKET.split() or container not in ("mov", "matroska", "mpegts"):
        return None
    rows, latest_key = [], NO_STAMP
    for number, packet in enumerate(packets(path, stream)):
        if number == 0:
            start = _stamp(packet)
            if not packet.is_keyframe or any(f.interlaced_frame for f in _alone(packet)):
                return None  # It starts mid-way, or a packet may hold half a frame.
        if packet.pts is None or packet.pts < start or packet.is_corrupt:
            return None
        if packet.is_keyframe:
            if packet.pts <= latest_key:
                return None  # The clock restarts.
            latest_key = packet.pts
        hidden = codec == "vp8" and not memoryview(packet)[0] & 0x10
        if not (packet.is_discard or hidden):
            rows.append((packet.pts, packet.is_keyframe))
    rows.sort()
    tick = float(stream.time_base or 0)
    return [(stamp, (stamp - rows[0][0]) * tick, is_key) for stamp, is_key in rows]


def _alone(packet: av.Packet) -> list:
    try:
        return packet.decode() + packet.stream.decode(None)
    except av.FFmpegError:
        return []


def _stamp(item: av.Packet | av.VideoFrame) -> int:
    return NO_STAMP if item.pts is None else item.pts


class Seeker:
    """A decoder that stays where it stopped, so that the next frame costs one decode."""

    def __init__(self, path: Path, index: Index, threads: int) -> None:
        self.path, self.index, self.threads = path, index, threads
        self.ordered = bool(np.all(np.diff(index.stamps) >= 0))
        self.container, self.stream = open_video(path, threads)
        self.frames: Iterator[av.VideoFrame] = iter(())
        self.next = len(index.stamps)  # The number of the frame that `frames` gives next.
        self.wanted = NO_STAMP

    def frame(self, number: int) -> av.VideoFrame:
        """Go on from the last frame if that is nearest, else from a key frame or the start."""
        self.wanted = int(self.index.stamps[number])
        keys = self.index.keys[: np.searchsorted(self.index.keys, number, "right")]
        starts = [*keys[:-3:-1], 0]
        if starts[0] <= self.next <= number:
            starts.insert(0, None)
        for start in starts:
            if start is not None:
                self.frames = decode(self.path, *self._packets_from(start))
                self.next = start
            if (frame := self._advance(number)) is not None:
                return frame
        raise InputError(f"{self.path}: frame {number} cannot be decoded; re-encode the video")

    def _advance(self, number: int) -> av.VideoFrame | None:
        repeats = np.count_nonzero(self.index.stamps[self.next : number + 1] == self.wanted)
        self.next = len(self.index.stamps)  # Until the frame is found, the place is unknown.
        for frame in self.frames:
            repeats -= _stamp(frame) == self.wanted
            if repeats == 0:
                self.next = number + 1
                return frame
            if self.ordered and _stamp(frame) > self.wanted:
                break
        return None

    def _packets_from(self, key: int) -> tuple[Iterator[av.Packet], av.VideoStream]:
        # Formats land differently, some too late, so aim early and read on to the key frame.
        stamp = int(self.index.stamps[key])
        for early in (0, 1, 10) if key else ():
            try:
                aim = stamp - int(early / (self.stream.time_base or 1))
                self.container.seek(aim, stream=self.stream)
            except av.FFmpegError:
                break
            rest = packets(self.path, self.stream)
            found = next((p for p in rest if p.is_keyframe and _stamp(p) >= stamp), None)
            if found is not None and found.pts == stamp:
                return self._hurried(chain([found], rest)), self.stream
        self.container, self.stream = open_video(self.path, self.threads)
        rest = packets(self.path, self.stream)
        if key:
            rest = dropwhile(lambda packet: packet.pts != stamp, rest)
        return self._hurried(rest), self.stream

    def _hurried(self, source: Iterator[av.Packet]) -> Iterator[av.Packet]:
        """Have the decoder pass over earlier frames on which no other frame depends."""
        codec = self.stream.codec_context
        for packet in source:
            if self.ordered and codec.name == "h264":
                passed = packet.pts is not None and packet.pts < self.wanted
                codec.skip_frame = "NONREF" if passed else "DEFAULT"
            yield packet
