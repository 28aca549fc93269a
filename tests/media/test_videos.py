import gc
import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast import media
from testbed.platforms import needs_fifos, needs_posix
from testbed.samples import OWNER, cut_short, difference, footage, gray, picture, save_video


def times_of(source):
    return [frame.time for frame in fa.read_frames(source)]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_rotation_and_mirroring_are_applied_once(tmp_path, orientation):
    path = save_video(tmp_path / "a.mp4", [picture()] * 2, orientation=orientation)
    for frame in fa.read_frames(path):
        assert difference(frame.gray, gray(picture())) < 3
        assert difference(frame.color, picture()) < 6


@pytest.mark.parametrize(
    ("codec", "pixels", "full_range"),
    [("h264", "yuv420p", False), ("h264", "yuv420p", True), ("ffv1", "yuv420p10le", False),
     ("ffv1", "yuv444p12le", True), ("ffv1", "gray", True), ("ffv1", "gray16le", True),
     ("ffv1", "bgr0", True), ("rawvideo", "yuyv422", False), ("rawvideo", "nv12", False),
     ("mjpeg", "yuvj422p", True)],
)  # fmt: skip
def test_luma_is_scaled_by_depth_and_range(tmp_path, codec, pixels, full_range):
    ramp = np.dstack([np.tile(np.arange(256, dtype=np.uint8), (16, 1))] * 3)
    path = save_video(tmp_path / "a.mkv", [ramp], codec=codec, pixels=pixels, full_range=full_range)
    (frame,) = fa.read_frames(path)
    assert difference(frame.gray, ramp[..., 0]) < 1
    assert difference(frame.color, ramp) < 3


@pytest.mark.parametrize(
    ("name", "shape"),
    [("no-face/hlg-10bit.mp4", (1080, 1920)), ("no-face/iphone-dolby-vision.mov", (1280, 720)),
     ("no-face/pixel-two-hevc-tracks.mp4", (1024, 768)),
     ("face/sideways-rotate-and-reflect.mp4", (1080, 720))],
)  # fmt: skip
def test_real_phone_files_are_read(shared_data, name, shape):
    frame = next(fa.read_frames(shared_data / "clips" / name))
    assert frame.gray.shape == shape
    assert difference(frame.gray, gray(frame.color)) < 3


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
def test_real_timestamps_rule_from_zero(tmp_path, caplog, suffix):
    times = [1.0, 1.03, 1.1, 1.13, 5.0, 5.2]
    path = save_video(tmp_path / f"a{suffix}", footage(OWNER, 6), times)
    assert times_of(path) == pytest.approx([time - 1 for time in times], abs=1e-3)
    assert not caplog.text


def test_time_goes_on_where_a_joined_recording_starts_its_clock_again(tmp_path):
    path = save_video(tmp_path / "a.ts", footage(OWNER, 20))
    path.write_bytes(path.read_bytes() * 2)
    assert times_of(path) == pytest.approx(np.arange(40) / 10, abs=0.11)


def test_a_browsers_webm_with_no_duration_is_read(tmp_path, caplog):
    path = save_video(tmp_path / "a.webm", footage(OWNER, 10), codec="libvpx", live="1")
    assert times_of(path) == pytest.approx(np.arange(10) / 10)
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.ts", {})],
)
def test_a_recording_cut_short_is_read_up_to_the_break(tmp_path, caplog, name, options):
    times = times_of(cut_short(save_video(tmp_path / name, footage(OWNER, 30), **options), 0.5))
    assert 5 < len(times) < 20
    message = caplog.messages[-1]
    assert name in message
    assert any(f"{times[-1] + step:.2f} s" in message for step in (-0.2, -0.1, 0, 0.1))


def test_a_recording_that_lost_its_index_is_refused(tmp_path):
    with pytest.raises(fa.InputError, match=r"a\.mp4: .*cut short"):
        times_of(cut_short(save_video(tmp_path / "a.mp4", footage(OWNER, 5)), 0.5))


@pytest.mark.parametrize("name", ["list.m3u8", "list.ffconcat", "clip.mp4"])
def test_a_playlist_opens_neither_an_address_nor_another_file(tmp_path, name):
    save_video(tmp_path / "other.ts", footage(OWNER, 3))
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        for target in ("other.ts", address):
            for text in (
                f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{target}\n#EXT-X-ENDLIST\n",
                f"ffconcat version 1.0\nfile {target}\n",
            ):
                (tmp_path / name).write_text(text)
                with pytest.raises(fa.InputError, match="known format"):
                    times_of(tmp_path / name)
        for source in (address, f"concat:{tmp_path}/other.ts"):
            with pytest.raises(fa.InputError, match="No such file"):
                times_of(source)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    "name",
    [
        "100%d.mp4",
        "-a.mp4",
        *(
            pytest.param(name, marks=needs_posix("colons in names"))
            for name in ("12:30.mp4", "pipe:0")
        ),
    ],
)
def test_a_name_that_ffmpeg_would_interpret_is_just_a_file(tmp_path, monkeypatch, name):
    save_video(tmp_path / "a.mp4", footage(OWNER, 3)).rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert len(times_of(name)) == 3


def test_frames_are_freed_without_the_cycle_collector(tmp_path):
    frames = fa.read_frames(save_video(tmp_path / "a.mp4", footage(OWNER, 30), orientation=6))
    gc.collect()
    gc.disable()
    try:
        assert all(frame.gray.any() and frame.color.any() for frame in islice(frames, 25))
        assert gc.collect() < 20
    finally:
        gc.enable()


@pytest.mark.parametrize("suffix", [".mp4", ".MOV", ".mkv", ".webm"])
def test_a_written_video_reads_back(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    media.write_video(path, [gray(picture())[:101, :151]] * 3, 25)
    assert times_of(path) == pytest.approx([0, 0.04, 0.08])
    assert difference(next(fa.read_frames(path)).gray[:101, :151], gray(picture())[:101, :151]) < 3

    media.write_video(path, [fa.Frame(picture(), time) for time in (0, 0.1, 0.75)])
    assert times_of(path) == pytest.approx([0, 0.1, 0.75])
    assert difference(next(fa.read_frames(path)).color, picture()) < 6


def test_a_failed_write_leaves_no_video(tmp_path):
    with pytest.raises(fa.InputError, match="float64"):
        media.write_video(tmp_path / "a.mp4", [picture(), np.zeros((192, 160))], 10)
    assert not list(tmp_path.iterdir())


@needs_fifos
def test_an_mjpeg_pipe_gives_a_frame_long_before_a_mebibyte_has_come(tmp_path):
    def write():
        with (tmp_path / "pipe").open("wb", buffering=0) as pipe:
            pipe.write(clip.read_bytes())
            return seen.wait(10)

    clip = save_video(tmp_path / "a.mjpeg", footage(OWNER, 30), codec="mjpeg", full_range=True)
    seen = threading.Event()
    os.mkfifo(tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool:
        still_writing = pool.submit(write)
        for _ in fa.read_frames(tmp_path / "pipe"):
            seen.set()
    assert still_writing.result()


def test_frames_that_the_format_cannot_hold_are_refused(tmp_path):
    with pytest.raises(fa.InputError, match=r"a\.mp4: this format cannot hold"):
        media.write_video(tmp_path / "a.mp4", [fa.Frame(picture(), 2e9 * n) for n in range(3)])
