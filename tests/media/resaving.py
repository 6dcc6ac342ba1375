"""One head turn, saved again in each of the ways that ordinary files come."""

import cv2
import numpy as np

from tests.media.videos import save
from workbench.media.clips import open_clip
from workbench.tracking.pipelines import track

QUICK = {"preset": "ultrafast", "crf": "18"}
WAYS = ["rotated", "mirrored by flag", "10-bit", "non-square pixels", "variable rate",
        "WebM with no duration", "transport stream", "interlaced", "grey 160x120",
        "4K"]  # fmt: skip


def resave(way, frames, fps, folder):
    """Return the new file, and the numbers of the original frames that it holds."""
    kept = np.arange(len(frames))
    height, width = frames[0].shape[:2]
    name, how = "turn.mp4", {"options": QUICK, "fps": fps}
    match way:
        case "rotated":
            frames, how["turn"] = [np.rot90(frame) for frame in frames], (-90, False)
        case "mirrored by flag":
            frames, how["turn"] = [frame[:, ::-1] for frame in frames], (0, True)
        case "10-bit":
            how["pixels"] = "yuv420p10le"
        case "non-square pixels":
            how |= {"size": (width // 2, height), "aspect": 2}
        case "variable rate":
            kept = kept[np.random.default_rng(0).random(len(kept)) > 0.35]
            frames, how["times"] = [frames[i] for i in kept], kept / fps
        case "WebM with no duration":
            name = "turn.webm"
            how |= {"codec": "libvpx", "options": {"deadline": "realtime", "cpu-used": "-8"}}
            how["muxer"] = {"live": "1"}
        case "transport stream":
            name = "turn.ts"
        case "interlaced":  # The odd lines are from half a frame later.
            later = [*frames[1:], frames[-1]]
            frames = [frame.copy() for frame in frames]
            for frame, following in zip(frames, later, strict=True):
                frame[1::2] = frame[1::2] // 2 + following[1::2] // 2
            name, how["options"] = "turn.ts", QUICK | {"flags": "+ildct+ilme"}
        case "grey 160x120":
            small = (160, 2 * round(80 * height / width))
            frames = [cv2.resize(frame, small, interpolation=cv2.INTER_AREA) for frame in frames]
            how["pixels"] = "gray"
        case "4K":
            how["size"] = (3840, 2 * round(1920 * height / width))
    return save(folder / name, frames, **how), kept


def compare(way, frames, fps, original, folder):
    """The mean yaw difference from the original's track, and the share of its answers kept."""
    path, kept = resave(way, frames, fps, folder)
    result = track(open_clip(path, threads=1))
    np.testing.assert_allclose(result.time, (kept - kept[0]) / fps, atol=1e-3)
    answered = np.isfinite(original.yaw[kept])
    difference = np.abs(result.yaw - original.yaw[kept])[answered]
    return np.nanmean(difference), np.isfinite(difference).mean()
