"""Videos saved in the ways that phones, cameras and browsers save them."""

from fractions import Fraction

import av
import cv2
import numpy as np


def moving(count=40, size=(96, 64)):
    """Smooth colour noise that drifts, so that every frame differs and motion is predicted."""
    noise = np.random.default_rng(0).integers(0, 256, (8, 8 + count // 4, 3), dtype=np.uint8)
    scene = cv2.resize(noise, (size[0] + 2 * count, size[1]), interpolation=cv2.INTER_CUBIC)
    return [scene[:, 2 * i : 2 * i + size[0]].copy() for i in range(count)]


def save(path, frames, codec="libx264", *, times=None, fps=25, pixels="yuv420p", size=None,
         turn=None, aspect=None, options=None, muxer=None, sound=False):  # fmt: skip
    """Encode frames. `turn` is the display flag: (degrees anticlockwise, then mirrored)."""
    tick = Fraction(1, fps) if times is None else Fraction(1, 1000)
    with av.open(str(path), "w", options=muxer or {}) as container:
        stream = container.add_stream(codec, fps, options or {})
        encoder = stream.codec_context
        encoder.pix_fmt, encoder.time_base, encoder.thread_count = pixels, tick, 1
        if turn:
            stream.set_display_rotation(turn[0], hflip=turn[1])
        if aspect:
            encoder.sample_aspect_ratio = Fraction(aspect)
        audio = container.add_stream("aac", 8000, layout="mono") if sound else None
        for i, image in enumerate(frames):
            if i == 0:
                encoder.width, encoder.height = size or image.shape[1::-1]
                encoder.bit_rate = 0 if "x26" in codec else encoder.width * encoder.height * 20
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
            frame.pts, frame.time_base = i if times is None else round(times[i] / tick), tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
        if audio:
            add_silence(container, audio, seconds=5)
    return path


def add_silence(container, stream, seconds):
    frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * seconds), np.float32), "fltp", "mono")
    frame.sample_rate, frame.pts = 8000, 0
    container.mux(stream.encode(frame) + stream.encode(None))


def repeat(source, path, times):
    """Make a long video cheaply, by copying a short one's packets again and again."""
    with av.open(str(source)) as short, av.open(str(path), "w") as long:
        stream = long.add_stream_from_template(short.streams.video[0])
        length = short.streams.video[0].duration
        for lap in range(times):
            short.seek(0)
            for packet in short.demux(video=0):
                if packet.size:
                    packet.pts, packet.dts = packet.pts + lap * length, packet.dts + lap * length
                    packet.stream = stream
                    long.mux(packet)
    return path
