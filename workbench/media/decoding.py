"""Decoding a video file: its frames in order, their times, and how to show them."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from workbench.errors import InputError
from workbench.media.inputs import MAX_PIXELS, SIZE_LIMIT, check_size, cut_short

# Formats that hold their own frames. Playlists, which name other files or hosts, are left out.
_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": "mov,matroska,avi,asf,mpegts,mpeg,flv,ogg,mxf,dv,gif,nut,ivf,"
    "yuv4mpegpipe,h264,hevc,m4v,mpegvideo,mjpeg",
    "max_pixels": str(MAX_PIXELS),
}
_SALVAGE = "copy it again, or keep what is there with: ffmpeg -i FILE mended.mp4"


def open_video(path: Path, threads: int) -> tuple[InputContainer, av.VideoStream]:
    """Open a file and choose its video. `threads` decode it; 0 means as many as suit the cores."""
    try:
        container = av.open(f"file:{path}", options=_OPTIONS, metadata_errors="replace")
    except av.FFmpegError as error:
        raise InputError(
            f"{path}: not a video or picture, or truncated; give a whole MP4, MOV, WebM, AVI, "
            "JPEG or the like"
        ) from error
    cover = av.stream.Disposition.attached_pic
    videos = [s for s in container.streams.video if not s.disposition & cover]
    if not videos:
        raise InputError(f"{path}: there is no video in it; give a file with pictures")
    best = container.streams.best("video")
    stream = next((s for s in videos if s is best), videos[0])
    if stream.codec_context is None:
        raise InputError(f"{path}: its codec is unknown; convert it to H.264")
    check_size(path, stream.width, stream.height)
    stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
    stream.thread_type, stream.thread_count = "AUTO", threads
    return container, stream


def first_frame(path: Path) -> tuple[av.VideoFrame, av.VideoStream, InputContainer]:
    """Check that a video is whole and can be decoded. The caller closes the container."""
    container, stream = open_video(path, threads=1)
    if cut_short(path, format_of(container)):
        raise InputError(f"{path}: the video is truncated; {_SALVAGE}")
    # The decoder reports no size when it has refused the frames.
    frame = next(decode(path, packets(path, stream), stream), None) if stream.width else None
    if frame is None:
        raise InputError(f"{path}: it has no frame that decodes within {SIZE_LIMIT}; re-encode it")
    return frame, stream, container


def format_of(container: av.container.Container) -> str:
    """FFmpeg's short name for the format, such as "mov" for MP4."""
    return container.format.name.split(",")[0]


def packets(path: Path, stream: av.VideoStream) -> Iterator[av.Packet]:
    """The stream's packets, from wherever its container stands."""
    assert isinstance(stream.container, InputContainer)
    torn = False
    try:
        for packet in stream.container.demux():
            if packet.size:
                torn = packet.is_corrupt
                if packet.stream.index == stream.index:
                    yield packet
    except av.FFmpegError as error:
        raise InputError(f"{path}: the video is damaged or truncated; {_SALVAGE}") from error
    except IndexError:  # PyAV, at the end of a file in which a stream began part-way.
        pass
    if torn and format_of(stream.container) != "mpeg":  # That format may end anywhere.
        raise InputError(f"{path}: the video is truncated; {_SALVAGE}")


def decode(
    path: Path, packets: Iterable[av.Packet], stream: av.VideoStream
) -> Iterator[av.VideoFrame]:
    """Decode packets. Only those before the first frame may fail: a recording can start mid-way."""
    started = False
    for packet in chain(packets, [None]):
        try:
            frames = stream.decode(packet)
        except av.FFmpegError as error:
            if started:
                raise InputError(f"{path}: the video is damaged; {_SALVAGE}") from error
            continue
        started = started or bool(frames)
        yield from frames


def timed(
    frames: Iterable[av.VideoFrame], stream: av.VideoStream, fps: float
) -> Iterator[tuple[float, av.VideoFrame]]:
    """Pair frames with seconds from the first. Where stamps lack or restart, step by 1 / fps."""
    by_decoding = format_of(stream.container) == "avi"  # AVI stores no presentation times.
    tick = float(stream.time_base or 0)
    time, origin, last = -1 / fps, (0.0, 0), None
    for frame in frames:
        stamp = frame.dts if by_decoding else frame.pts
        if stamp is None or last is None or stamp < last:
            time += 1 / fps
            origin = time, stamp or 0
        else:
            time = origin[0] + (stamp - origin[1]) * tick
        last = stamp
        yield time, frame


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
