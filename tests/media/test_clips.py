import re
import socket
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from fractions import Fraction

import av
import cv2
import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.media.videos import add_silence, moving, repeat, save
from workbench.errors import InputError
from workbench.media.clips import open_clip
from workbench.media.decoding import Decoder

FRAMES = moving(60)
GOP = {"g": "12", "bf": "2"}
KINDS = {
    "plain.mp4": {"options": GOP, "sound": True},
    "front.mp4": {"options": GOP, "muxer": {"movflags": "faststart"}},
    "fragments.mp4": {"options": GOP, "muxer": {"movflags": "frag_keyframe+empty_moov"}},
    "open-gop.mp4": {"options": {"x264-params": "keyint=12:open-gop=1:bframes=3:b-adapt=0"}},
    "refresh.mp4": {"options": {"x264-params": "keyint=12:intra-refresh=1"}},
    "deep.mp4": {"options": GOP, "pixels": "yuv420p10le"},
    "hevc.mov": {"codec": "libx265", "options": {"x265-params": "keyint=12:log-level=none"}},
    "h264.mkv": {"options": GOP, "sound": True},
    "h264.ts": {"options": GOP},
    "fields.ts": {"options": {**GOP, "flags": "+ildct+ilme"}},
    "h264.avi": {"options": GOP},
    "h264.flv": {"options": GOP},
    "raw.h264": {"options": GOP},
    "mpeg4.avi": {"codec": "mpeg4", "options": GOP},
    "mjpeg.avi": {"codec": "mjpeg", "pixels": "yuvj422p"},
    "rgb.avi": {"codec": "rawvideo", "pixels": "bgr24"},
    "grey.mkv": {"codec": "ffv1", "pixels": "gray"},
    "mpeg2.mpg": {"codec": "mpeg2video", "options": GOP},
    "mpeg2.ts": {"codec": "mpeg2video", "options": GOP},
    "wmv2.wmv": {"codec": "wmv2"},
    "live.webm": {"codec": "libvpx", "options": {"g": "12"}, "muxer": {"live": "1"}},
    "vp9.webm": {"codec": "libvpx-vp9", "options": {"g": "12", "cpu-used": "8"}},
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    return {name: save(folder / name, FRAMES, **how) for name, how in KINDS.items()}


def grey(image):
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def alike(a, b):
    return a.shape == b.shape and np.corrcoef(a.ravel(), b.ravel())[0, 1] > 0.97


def assert_exact(clip, seeks=40):
    """Indexing, in any order, gives the frames and times of one plain pass."""
    passed = [(time, hash(frame.tobytes())) for time, frame in clip.stream()]
    assert clip.times.tolist() == [time for time, _ in passed]
    assert not clip.broken or "weird_aspect" in clip.name  # That file does end in half a frame.
    last = len(clip) - 1
    for i in [last, 0, *np.random.default_rng(0).permutation(last)[:seeks]]:
        for j in (i, min(i + 1, last)):
            assert hash(clip[j].tobytes()) == passed[j][1], j
    for start, end in np.sort(np.random.default_rng(0).choice(clip.times, (3, 2))):
        assert_part(open_clip(clip.path), start, end + 0.01, passed)


def assert_part(whole, start, end, passed):
    """A part has the numbers, times and pixels that one plain pass gives its frames."""
    numbers = [i for i, (time, _) in enumerate(passed) if start <= time < end - 1e-6]
    part = whole.part(start, end)
    assert [(t, hash(frame.tobytes())) for t, frame in part.stream()] == [
        passed[i] for i in numbers
    ]
    assert part.first == numbers[0] and part.times.tolist() == [passed[i][0] for i in numbers]
    assert not part.broken or "weird_aspect" in part.name


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_of_file_gives_its_frames_and_times(saved, name):
    clip = open_clip(saved[name])
    assert clip.times == pytest.approx(np.arange(60) / 25, abs=1e-3)
    assert clip.fps == pytest.approx(25, abs=0.05)
    for (_, luma), frame, original in zip(clip.stream(grey=True), clip, FRAMES, strict=True):
        assert luma.dtype == frame.dtype == np.uint8
        assert alike(luma, grey(original)) and alike(grey(frame), grey(original))
    assert_exact(clip, seeks=60)


def test_a_recording_that_starts_mid_way_or_restarts_its_clock(saved, tmp_path):
    for name in ("h264.ts", "mpeg2.ts"):
        data = saved[name].read_bytes()
        (tmp_path / "late.ts").write_bytes(data[len(data) // 188 // 3 * 188 :])
        late = open_clip(tmp_path / "late.ts")
        assert 20 < len(late) < 60 and late.times[0] == 0
        assert_exact(late)
        (tmp_path / "joined.ts").write_bytes(data * 2)
        joined = open_clip(tmp_path / "joined.ts")
        assert joined.times == pytest.approx(np.arange(120) / 25)
        assert_exact(joined)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_rotation_and_mirror_flags(tmp_path, turns, mirrored):
    stored = np.rot90(FRAMES[0][:, ::-1] if mirrored else FRAMES[0], -turns)
    clip = open_clip(save(tmp_path / "a.mp4", [stored], turn=(90 * turns, mirrored)))
    assert alike(clip[0], FRAMES[0]) and clip[0].flags.c_contiguous
    assert alike(next(clip.stream(grey=True))[1], grey(FRAMES[0]))


def test_pixels_are_made_square_before_turning(tmp_path):
    stored = [np.rot90(FRAMES[0], -1)]
    clip = open_clip(save(tmp_path / "a.mp4", stored, size=(32, 96), aspect=2, turn=(90, False)))
    assert alike(clip[0], FRAMES[0])


def test_uneven_times_are_the_files_own(tmp_path):
    times = np.cumsum(np.random.default_rng(0).integers(10, 200, 60)) / 1000
    clip = open_clip(save(tmp_path / "a.mp4", FRAMES, times=times))
    assert clip.times == pytest.approx(times - times[0])
    assert_exact(clip)


def test_a_change_of_resolution_keeps_the_first_size(saved, tmp_path):
    small = save(tmp_path / "small.ts", FRAMES[:5], size=(48, 32))
    (tmp_path / "call.ts").write_bytes(saved["h264.ts"].read_bytes() + small.read_bytes())
    frames = list(open_clip(tmp_path / "call.ts"))
    assert len(frames) == 65 and alike(frames[-1], FRAMES[4])


def test_drawing_on_a_frame_harms_no_other(saved):
    clip = open_clip(saved["plain.mp4"])
    clip[3][:] = 0
    assert alike(clip[3], FRAMES[3])
    assert not next(clip.stream(grey=True))[1].flags.writeable


def test_threads_may_share_a_clip(saved):
    clip = open_clip(saved["plain.mp4"])
    order, frames = np.random.default_rng(1).integers(0, 60, 100), list(clip)
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(clip.__getitem__, order)), np.array(frames)[order])


def test_a_closed_clip_holds_no_file_and_can_be_used_again(saved, tmp_path):
    def held():
        return [file for file in psutil.Process().open_files() if file.path == str(path)]

    (path := tmp_path / "a.mp4").write_bytes(saved["plain.mp4"].read_bytes())
    with open_clip(path) as clip:
        frame, unfinished = clip[30], clip.stream()
        next(unfinished)
        assert len(held()) == 2
        assert np.array_equal(list(clip)[9], clip[9])  # A whole pass lists the frames anew.
    assert not held()
    assert np.array_equal(clip[30], frame) and alike(clip[31], FRAMES[31])


def refilled(count):
    buffer = np.empty((100, 100, 3), np.uint8)
    for i in range(count):
        buffer[:] = i % 256
        yield buffer


def test_a_generator_that_refills_one_buffer_gives_each_frame():
    streamed = open_clip(refilled(4), fps=10)
    frames = list(streamed.stream())
    assert [(time, frame.max()) for time, frame in frames] == [(i / 10, i) for i in range(4)]
    with pytest.raises(InputError, match="only once"):
        list(streamed.stream())
    kept = open_clip(refilled(4), fps=10)
    assert kept[1].max() == 1 and [frame.max() for frame in kept] == [0, 1, 2, 3]


def test_a_long_generator_is_streamed_in_constant_memory():
    tracemalloc.start()
    count = sum(1 for _ in open_clip(refilled(2000), fps=30).stream())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 2000 and peak < 20 * 100 * 100 * 3


@given(st.integers(1, 59), st.sampled_from([7, 25, 29.97]), st.sampled_from([list, iter]))
def test_two_parts_that_meet_hold_each_frame_once(cut, fps, kind):
    time = round(cut / fps, 6)  # as a CSV gives it
    before = open_clip(kind(FRAMES), fps).part(end=time)
    after = open_clip(kind(FRAMES), fps).part(start=time)
    assert (before.first, after.first, after.times[0]) == (0, cut, cut / fps)
    assert np.array_equal([*before, *after], FRAMES) and np.array_equal(after[0], FRAMES[cut])


def test_a_part_of_an_endless_generator_ends():
    assert [frame.max() for frame in open_clip(refilled(10**9), 10).part(0.2, 0.4)[:]] == [2, 3]


def test_only_a_part_and_its_key_frame_are_decoded(saved, tmp_path, monkeypatch):
    def counted(self, packets):
        for frame in decode(self, packets):
            decoded.append(frame.pts)
            yield frame

    clip = open_clip(repeat(saved["front.mp4"], tmp_path / "long.mp4", 50))
    decode, decoded = Decoder.decode, []
    monkeypatch.setattr(Decoder, "decode", counted)
    part = clip.part(110, 112)
    assert len(list(part.stream())) == len(part) == 50 and part.first == 2750
    assert 50 < len(decoded) <= 50 + 13


@pytest.mark.parametrize(
    ("start", "end", "cause"),
    [(2, 1, "not after"), (1, 1, "not after"), (None, 0, "not after"), (-1, None, "out of range"),
     ("1", 2, "wrong kind"), (np.nan, 2, "out of range"), (3, None, "last is at 2.36 s"),
     (1.01, 1.02, "no frame from 1.01 s to 1.02 s")],
)  # fmt: skip
@pytest.mark.parametrize("name", ["plain.mp4", "mpeg4.avi"])
def test_a_part_with_no_frames_is_refused(saved, name, start, end, cause):
    with pytest.raises(InputError, match=cause):
        list(open_clip(saved[name]).part(start, end).stream())


def test_frames_in_memory():
    clip = open_clip(iter(FRAMES), fps=10)
    assert (len(clip), clip.times[5], clip.files) == (60, 0.5, None)
    assert np.array_equal(clip[-1], FRAMES[-1])
    assert len(clip[10:20:2]) == 5 and open_clip(clip) is clip
    assert len(open_clip(FRAMES[0])) == 1
    with pytest.raises(IndexError, match="0 to 59"):
        clip[60]


@pytest.mark.parametrize(
    ("source", "fps", "cause"),
    [(FRAMES, None, "fps=30"), (FRAMES, 0, "above 0"), (FRAMES, np.nan, "above 0"),
     ([], 30, "empty"), ([FRAMES[0] / 255], 30, "uint8"), (3, None, "not a clip"),
     (FRAMES, "30", "not a frame rate"), (FRAMES, [30], "not a frame rate"),
     (iter(FRAMES), None, "fps=30"), (open_clip(FRAMES, 10), 30, "keeps its rate")],
)  # fmt: skip
def test_bad_frames_in_memory(source, fps, cause):
    with pytest.raises(InputError, match=cause):
        open_clip(source, fps)


def test_bad_files_are_named_with_their_cause(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.txt").write_text("not a video\n" * 500)
    (tmp_path / "noise.mp4").write_bytes(np.random.default_rng(0).bytes(100_000))
    (tmp_path / "folder").mkdir()
    with av.open(str(tmp_path / "sound.m4a"), "w") as container:
        add_silence(container, container.add_stream("aac", 8000, layout="mono"), 1)
    causes = {"gone.mp4": "no such file", "empty.mp4": "is empty", "notes.txt": "not a video",
              "noise.mp4": "not a video", "sound.m4a": "no video",
              "folder": "no pictures"}  # fmt: skip
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}.*; "):
            open_clip(tmp_path / name)


def decodable(path):
    """How many frames plain PyAV gets from a file, with one thread and past any error."""
    count = 0
    with av.open(str(path)) as container:
        container.streams.video[0].codec_context.thread_count = 1
        for packet in container.demux(video=0):
            with suppress(av.FFmpegError):
                count += len(packet.decode())
    return count


def read_broken(path, threads):
    """The clip, its times, and the time at which its one note says that it broke."""
    clip = open_clip(path, threads=threads)
    with pytest.warns(UserWarning, match="as far as it decodes"):
        times = [time for time, _ in clip.stream()]
    (note,) = clip.notes
    assert clip.broken and clip.times.tolist() == times
    return clip, times, float(re.search(r"([\d.]+) s,", note)[1])


# A plain MP4 keeps its index at the end. These small transport streams are cut between frames.
CUTTABLE = ["front.mp4", "fragments.mp4", *(n for n in KINDS if n[-3:] not in "mp4 mov .ts")]


@pytest.mark.parametrize(("share", "threads"), [(0.5, 1), (0.9, 4)])
@pytest.mark.parametrize("name", CUTTABLE)
def test_a_video_that_stops_short_is_read_that_far(saved, tmp_path, name, share, threads):
    data = saved[name].read_bytes()
    (path := tmp_path / name).write_bytes(data[: int(len(data) * share) | 1])
    clip, times, broke = read_broken(path, threads)
    assert decodable(path) - len(times) in (0, 1)  # Half a frame is left out.
    assert broke == pytest.approx(times[-1], abs=0.25)
    assert alike(grey(clip[8]), grey(FRAMES[8]))
    with pytest.warns(UserWarning, match="as far as it decodes"):
        assert [time for time, _ in open_clip(path).part(times[5]).stream()] == times[5:]


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("name", ["a.mkv", "a.ts"])
def test_the_loss_of_part_of_the_last_packet_is_noticed(tmp_path, name, threads):
    noise = np.random.default_rng(0).integers(0, 40, (30, 240, 320, 3), dtype=np.uint8)
    noisy = np.array(moving(30, (320, 240))) // 2 + noise
    path = save(tmp_path / name, noisy, options={"crf": "20", "bf": "2"})
    with av.open(str(path)) as container:
        last = [packet for packet in container.demux() if packet.size][-1]
    path.write_bytes(path.read_bytes()[: last.pos + last.size // 2])
    _, times, broke = read_broken(path, threads)
    assert len(times) >= 29 and broke == pytest.approx(1.16, abs=0.25)


def test_a_cut_between_packets_shows_in_the_stated_duration(saved, tmp_path):
    with av.open(str(saved["h264.flv"])) as container:
        cut = [packet.pos for packet in container.demux()][24]
    (tmp_path / "a.flv").write_bytes(saved["h264.flv"].read_bytes()[:cut])
    _, times, broke = read_broken(tmp_path / "a.flv", 1)
    assert len(times) == 24 and broke == 0.92


@pytest.mark.parametrize("threads", [1, 4])
def test_frames_after_a_bad_packet_keep_their_times(saved, tmp_path, threads):
    data = bytearray(saved["front.mp4"].read_bytes())
    with av.open(str(saved["front.mp4"])) as container:
        bad = list(container.demux())[30]
        lost = float(bad.pts * bad.time_base)
    data[bad.pos : bad.pos + bad.size] = bytes(bad.size)
    (path := tmp_path / "a.mp4").write_bytes(data)
    clip, times, broke = read_broken(path, threads)
    assert times == pytest.approx([i / 25 for i in range(60) if i != round(lost * 25)])
    assert broke == pytest.approx(lost, abs=0.25) and alike(clip[-1], FRAMES[-1])
    with pytest.warns(UserWarning, match="damaged"):
        assert open_clip(path, threads=threads)[round(lost * 25)].shape == FRAMES[0].shape
    with pytest.warns(UserWarning, match="damaged"):
        assert [time for time, _ in open_clip(path).part(times[15]).stream()] == times[15:]


def test_a_download_whose_end_was_never_filled_in_is_read_that_far(saved, tmp_path):
    data = saved["front.mp4"].read_bytes()
    (tmp_path / "a.mp4").write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))
    _, times, broke = read_broken(tmp_path / "a.mp4", 1)
    assert len(times) == decodable(tmp_path / "a.mp4") and 0.6 < broke <= times[-1]


def test_tags_that_are_not_utf_8_do_no_harm(saved, tmp_path):
    for name in ("h264.avi", "plain.mp4"):
        (tmp_path / name).write_bytes(saved[name].read_bytes().replace(b"Lavf", b"L\xe9vf"))
        assert len(open_clip(tmp_path / name)) == 60


def test_urls_and_playlists_open_no_connection(saved, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        hls = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"
        (tmp_path / "a.ts").write_bytes(saved["h264.ts"].read_bytes())
        lists = {"a.m3u8": hls, "a.mp4": hls, "b.mp4": "ffconcat version 1.0\nfile a.ts\n"}
        for name, text in lists.items():
            (tmp_path / name).write_text(text)
        for source in (url, *(tmp_path / name for name in lists)):
            with pytest.raises(InputError):
                open_clip(source)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_name_is_never_a_protocol_or_a_pattern(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "take:1 %d é.MP4").write_bytes(saved["plain.mp4"].read_bytes())
    assert len(open_clip("take:1 %d é.MP4")) == 60


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_frames_past_the_limit_are_refused(tmp_path, monkeypatch, name):
    path = save(tmp_path / name, FRAMES[:2])
    monkeypatch.setattr("workbench.media.inputs.MAX_PIXELS", 96 * 64 - 1)
    with pytest.raises(InputError, match="96x64 is past the limit"):
        open_clip(path)


def test_a_header_past_the_limit_is_refused_without_its_frames(tmp_path):
    (tmp_path / "a.y4m").write_bytes(b"YUV4MPEG2 W12000 H9000 F25:1 C420\nFRAME\n" + bytes(99))
    with pytest.raises(InputError, match="limit of 8192x8192"):
        open_clip(tmp_path / "a.y4m")


@pytest.mark.filterwarnings("ignore:.*weird_aspect")
def test_real_files_from_phones_and_browsers(outside):
    paths = [p for p in (outside / "formats").rglob("*.*") if p.suffix != ".jpg"]
    assert len(paths) > 20
    for path in paths:
        with av.open(str(path)) as container:
            stream = container.streams.video[0]
            aspect = stream.sample_aspect_ratio or Fraction(1)
            shown = [(f.time, f.height, round(f.width * aspect), f.rotation)
                     for f in container.decode(stream)]  # fmt: skip
        start, height, width, rotation = shown[0]
        clip = open_clip(path, threads=1)
        assert clip.times == pytest.approx([row[0] - start for row in shown]), path
        assert clip[0].shape[:2] == ((width, height) if rotation % 180 else (height, width)), path
        if rotation and "reflect" not in path.name:  # OpenCV turns frames, but never mirrors them.
            turned = cv2.VideoCapture(str(path)).read()[1]
            assert turned.std() < 5 or alike(grey(clip[0]), grey(turned[..., ::-1])), path
        assert all(clip.stream(grey=True)) and clip.broken == ("weird_aspect" in path.name), path
        if len(clip) * height * width < 2.5e7:
            assert_exact(clip, seeks=2)


def test_python_ends_though_a_clip_is_left_part_way():
    """The decoder's threads are still at work then."""
    script = (
        "from workbench import datasets, open_clip\n"
        "frames = open_clip(datasets.load('b01-1').source, threads=3).stream(grey=True)\n"
        "next(frames), next(frames)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


def test_a_picture_that_starts_after_the_sound_says_by_how_much(tmp_path):
    with av.open(tmp_path / "late.mkv", "w") as file:
        picture, sound = file.add_stream("mjpeg", 10), file.add_stream("pcm_s16le", 8000)
        picture.width, picture.height, picture.pix_fmt = 64, 48, "yuvj420p"
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 16000), np.int16), "s16", "stereo")
        silence.sample_rate, silence.pts = 8000, 0
        file.mux(sound.encode(silence))
        for number in 8, 9:
            frame = av.VideoFrame.from_ndarray(np.zeros((48, 64, 3), np.uint8), "rgb24")
            frame.pts = number
            file.mux(picture.encode(frame))
    with pytest.warns(UserWarning, match="starts 0.80 s into the file"):
        assert open_clip(tmp_path / "late.mkv").times.tolist() == pytest.approx([0, 0.1])
