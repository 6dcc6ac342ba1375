"""Decoding a video file: its frames in order, their times, and how to show them."""

import logging
import weakref
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from workbench.errors import InputError
from workbench.media.inputs import MAX_PIXELS, check_size

# Formats that hold their own frames. Playlists, which name other files or hosts, are left out.
_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": "mov,matroska,avi,asf,mpegts,mpeg,flv,ogg,mxf,dv,gif,nut,ivf,"
    "yuv4mpegpipe,h264,hevc,m4v,mpegvideo,mjpeg",
    "max_pixels": str(MAX_PIXELS),
}
# PyAV 18 must be told to accept tags that are not UTF-8.
_ANY_TAGS: dict = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
_STATE_A_DURATION = ("mov", "matroska", "flv")  # For the others, FFmpeg only estimates it.
_SLACK = 0.5  # seconds by which a whole recording may fall short of its stated duration


class Decoder:
    """An open video file. `threads` decode it; 0 means as many as suit the cores.

    It reads on past faults, and sets `damaged` or `cut_short` when it meets them.
    """

    def __init__(self, path: Path, threads: int) -> None:
        _listen_to_ffmpeg()
        try:
            with av.logging.Capture() as log:
                self.container = av.open(f"file:{path}", options=_OPTIONS, **_ANY_TAGS)
        except av.FFmpegError as error:
            raise InputError(
                f"{path}: not a video or picture, or cut off before its index; give a whole MP4, "
                "MOV, WebM, AVI, JPEG or the like"
            ) from error
        cover = av.stream.Disposition.attached_pic
        videos = [s for s in self.container.streams.video if not s.disposition & cover]
        if not videos:
            raise InputError(f"{path}: there is no video in it; give a file with pictures")
        best = self.container.streams.best("video")
        self.stream = next((s for s in videos if s is best), videos[0])
        self.codec = self.stream.codec_context
        if self.codec is None:
            raise InputError(f"{path}: its codec is unknown; convert it to H.264")
        check_size(path, self.codec.width, self.codec.height)
        self.codec.options = {"max_pixels": str(MAX_PIXELS)}
        self.codec.thread_type, self.codec.thread_count = "AUTO", threads
        # The decoding threads call Python to log. They must come to rest before the codec is
        # freed or Python ends, or it waits for them for ever.
        self._rest = weakref.finalize(self, self.codec.flush_buffers)
        self.format = self.container.format.name.split(",")[0]  # "mov" for MP4
        self.tick = float(self.stream.time_base or 0)  # seconds in one unit of a timestamp
        self.damaged = self.cut_short = False
        self._read_log(log)

    def close(self) -> None:
        self._rest()
        self.container.close()

    def packets(self) -> Iterator[av.Packet]:
        """The video's packets, from wherever the file stands."""
        end = 0.0
        for packet in self._demux():
            if packet.pts is not None:
                end = max(end, (packet.pts + (packet.duration or 0)) * float(packet.time_base))
            if packet.is_corrupt and self.format not in ("mpeg", "mpegts"):  # These flag joins too.
                self.cut_short = True
            elif packet.size and packet.stream.index == self.stream.index:
                yield packet
        stated = (self.stream.duration or 0) * self.tick or (self.container.duration or 0) / 1e6
        self.cut_short |= self.format in _STATE_A_DURATION and end < stated - _SLACK

    def _demux(self) -> Iterator[av.Packet]:
        packets = self.container.demux()
        while True:
            with av.logging.Capture() as log:
                try:
                    packet = next(packets, None)
                except av.FFmpegError:
                    packet, self.cut_short = None, True
                except IndexError:  # PyAV, at the end of a file in which a stream began part-way.
                    packet = None
            self._read_log(log)
            if packet is None:
                return
            yield packet

    def _read_log(self, log: list) -> None:
        """Matroska's faults show only here. Chrome's whole recordings end "prematurely at pos"."""
        for _, source, message in log:
            if source == "matroska,webm" and "prematurely at pos" not in message:
                self.cut_short |= "prematurely" in message
                self.damaged |= "prematurely" not in message

    def decode(self, packets: Iterable[av.Packet]) -> Iterator[av.VideoFrame]:
        """The frames that decode. Failures before the first are no damage: it may start mid-way."""
        started = False
        errors_before, _ = av.logging.get_last_error()
        for packet in chain(packets, [None]):
            try:
                frames = self.stream.decode(packet)
            except av.FFmpegError:
                self.damaged |= started
                continue
            # Several threads can hand over an H.264 frame before its flag is set, but they log it.
            errors, latest = av.logging.get_last_error()
            if started and errors > errors_before and self.codec.thread_count != 1:
                self.damaged |= "error while decoding MB" in str(latest)
            errors_before = errors
            for frame in frames:
                started = True
                self.damaged |= frame.is_corrupt
                yield frame

    def timed_frames(self, fps: float) -> Iterator[tuple[float, av.VideoFrame]]:
        """Each frame, with seconds from the first. Where stamps lack or restart, step by 1/fps."""
        time, last = -1 / fps, None
        for frame in self.decode(self.packets()):
            stamp = frame.dts if self.format == "avi" else frame.pts  # AVI stores no other times.
            if stamp is None or last is None or stamp < last:
                time += 1 / fps
                start_time, start_stamp = time, stamp or 0
            else:
                time = start_time + (stamp - start_stamp) * self.tick
            last = stamp
            yield time, frame


@cache
def _listen_to_ffmpeg() -> None:
    """Have FFmpeg's errors passed to Python, but not printed."""
    logging.getLogger("libav").propagate = False
    logging.getLogger("libav").addHandler(logging.NullHandler())
    av.logging.set_skip_repeated(False)
    av.logging.set_level(av.logging.ERROR)


class Display:
    """Turns decoded frames into arrays as a player shows them: upright, with square pixels."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: float) -> None:
        self.height, self.pixel_aspect = first.height, pixel_aspect
        # The display matrix takes a stored (x, y) to a shown (ax + cy, bx + dy).
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5] if matrix else (1, 0, 0, 0, 1)
        self.transpose = abs(b) > abs(a)
        across, down = (c, b) if self.transpose else (a, d)
        self.flip = np.s_[:: -1 if down < 0 else 1, :: -1 if across < 0 else 1]

    def __call__(self, frame: av.VideoFrame, grey: bool, scaler: VideoReformatter) -> np.ndarray:
        image = _luma(frame) if grey else None
        if image is None:
            image = scaler.reformat(
                frame, format="gray" if grey else "rgb24", threads=1
            ).to_ndarray()
            image = image.copy() if frame.format.name in ("gray", "rgb24") else image
        # Video calls change resolution as they go; the first frame's height is kept.
        width = round(frame.width * self.pixel_aspect * self.height / frame.height)
        if (self.height, width) != image.shape[:2]:
            image = cv2.resize(image, (width, self.height))
        image = (image.swapaxes(0, 1) if self.transpose else image)[self.flip]
        return image if grey else np.ascontiguousarray(image)


def _luma(frame: av.VideoFrame) -> np.ndarray | None:
    """The frame's own brightness plane, if it has one: a read-only view when it is 8-bit."""
    form, plane = frame.format, frame.planes[0]
    if not form.name.startswith(("yuvj", "yuv4", "nv12")) or form.is_big_endian:
        return None
    bits = form.components[0].bits
    rows: np.ndarray = np.frombuffer(memoryview(plane), np.uint8 if bits == 8 else np.uint16)
    luma = rows.reshape(plane.height, -1)[:, : plane.width]
    luma.flags.writeable = False  # The decoder predicts later frames from this memory.
    return luma if bits == 8 else cv2.convertScaleAbs(luma, alpha=2.0 ** (8 - bits))
