"""Files that FFmpeg's player shows properly, and so must we."""

import errno
import io

import av
import cv2
import numpy as np
import pytest

from encoding import encode, swinging
from motionbook.errors import UnusableRecording
from motionbook.video import decode
from motionbook.video.base import Excerpt
from motionbook.video.conform import conform
from motionbook.video.read import open_video, read_image

CLIP = np.array(list(swinging("across")))


def error(frames, expected):
    frames = np.array(list(frames))
    assert frames.shape == np.shape(expected)
    return np.abs(frames.astype(int) - expected).mean()


def mux(container, stream, frames):
    if not stream.codec_context.is_open:
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
    for frame in frames:
        container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
    container.mux(stream.encode())


def test_tags_that_are_not_utf8(tmp_path):
    path = encode(tmp_path / "a.avi", CLIP, "mpeg4", title="cafX noir")
    path.write_bytes(path.read_bytes().replace(b"cafX", b"caf\xe9"))
    assert error(open_video(path), CLIP) < 5


@pytest.mark.parametrize("turns", range(4))
def test_a_mirrored_video_is_turned_and_then_mirrored(tmp_path, turns):
    video = open_video(encode(tmp_path / "a.mp4", CLIP, rotation=90 * turns, mirrored=True))
    shown = np.rot90(CLIP, turns, axes=(1, 2))[:, :, ::-1]
    assert error(video, shown) < 3
    halved = [cv2.resize(f, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for f in shown]
    assert error(conform(video, 32), halved) < 3


def test_the_default_stream_is_read(tmp_path):
    with av.open(tmp_path / "a.mkv", "w") as container:
        side, main = container.add_stream("libx264", 25), container.add_stream("libx264", 25)
        main.codec_context.height, main.codec_context.width = CLIP.shape[1:3]
        main.disposition = av.stream.Disposition.default
        mux(container, side, CLIP[:, :32, :48].copy())
        mux(container, main, CLIP)
    assert error(open_video(tmp_path / "a.mkv"), CLIP) < 5


def hlg(light):
    """ITU-R BT.2100's signal for a grey of `light` cd/m², on its display of 1,000."""
    scene = (light / 1000) ** (1 / 1.2)
    bright = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-6)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)


def pq(light):
    """The same for its other curve."""
    power = (light / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


@pytest.mark.parametrize(("curve", "transfer"), [(hlg, 18), (pq, 16)])
def test_high_dynamic_range_is_brought_to_ordinary_range(tmp_path, curve, transfer):
    ramp = np.broadcast_to(np.linspace(0, 255, 96)[:, None], (64, 96, 3))
    signal = np.rint(255 * curve(203 * (ramp / 255) ** 2.4)).astype(np.uint8)
    with av.open(tmp_path / "a.mov", "w") as container:
        stream = container.add_stream("libx264", 25, pix_fmt="yuv420p10le")
        stream.codec_context.color_trc, stream.codec_context.color_primaries = transfer, 9
        mux(container, stream, [np.ascontiguousarray(signal)])
    (frame,) = open_video(tmp_path / "a.mov")
    assert signal.std() < 0.85 * ramp.std()
    assert frame.std() == pytest.approx(ramp.std(), rel=0.1)


def joined(folder, *parts):
    (folder / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    return open_video(folder / "joined.ts")


def test_a_video_that_turns_to_portrait_is_fitted_in_proportion(tmp_path):
    white = np.full((10, 96, 48, 3), 255, np.uint8)
    video = joined(tmp_path, encode(tmp_path / "a.ts", CLIP), encode(tmp_path / "b.ts", white))
    fitted = np.pad(white[:1, :64, :32], ((0, 0), (0, 0), (32, 32), (0, 0)))
    assert error(list(video)[-1:], fitted) < 2


@pytest.mark.parametrize("second_clock", ["0", "20000"])
def test_joined_broadcasts_run_on(tmp_path, second_clock):
    later = encode(tmp_path / "b.ts", CLIP, muxer={"output_ts_offset": second_clock})
    video = joined(tmp_path, encode(tmp_path / "a.ts", CLIP), later)
    assert error(conform(video, 64), [*CLIP, *CLIP]) < 5
    assert video.seconds == pytest.approx(3.2, abs=0.1)


@pytest.mark.parametrize("suffix", ["mkv", "mp4", "ts", "flv"])
def test_a_clock_that_starts_late(tmp_path, suffix):
    video = open_video(encode(tmp_path / f"a.{suffix}", CLIP, muxer={"output_ts_offset": "20000"}))
    assert error(conform(video, 64), CLIP) < 5
    assert video.seconds == pytest.approx(1.6, abs=0.1)


class Pipe(io.BytesIO):
    def seekable(self):
        return False


@pytest.mark.parametrize("kind", ["avi", "matroska"])
def test_a_file_that_was_written_to_a_pipe(tmp_path, kind):
    pipe = Pipe()
    with av.open(pipe, "w", format=kind) as container:
        mux(container, container.add_stream("mpeg4", 25, bit_rate=2_000_000), CLIP)
    (tmp_path / "piped").write_bytes(pipe.getvalue())
    video = open_video(tmp_path / "piped")
    assert error(video, CLIP) < 5
    assert video.seconds == pytest.approx(1.6)


def test_raw_dv_has_its_frame_rate(tmp_path):
    frames = swinging("across", seconds=0.2, size=(720, 576))
    assert open_video(encode(tmp_path / "a.dv", frames, "dvvideo")).fps == 25


def test_lost_packets_are_read_past_with_a_remark(tmp_path):
    path = encode(tmp_path / "a.ts", CLIP, "mpeg2video", gop=6)
    whole, data = open_video(path), path.read_bytes()
    assert len(list(whole)) == len(CLIP)
    assert whole.remarks == []
    middle = 188 * (len(data) // 376)
    path.write_bytes(data[:middle] + data[middle + 2 * 188 :])
    video = conform(Excerpt(open_video(path), 0, None), 64)
    assert error(list(video)[-5:], CLIP[-5:]) < 5
    (remark,) = video.remarks
    assert "damaged frame" in remark


def test_the_first_part_of_a_dvd_is_read(tmp_path):
    large = np.array(list(swinging("across", size=(384, 256))))
    path = encode(tmp_path / "a.vob", large, "mpeg2video", gop=1)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    video = open_video(path)
    assert error(list(video)[:10], large[:10]) < 5
    assert video.remarks


def test_a_read_error_is_never_taken_for_damage(tmp_path, monkeypatch):
    def failing(container):
        yield next(container.demux())
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(decode, "packets", failing)
    with pytest.raises(UnusableRecording, match="input/output error"):
        list(open_video(encode(tmp_path / "a.ts", CLIP)))


def test_a_folder_of_frames_that_has_gone_is_refused(tmp_path):
    (tmp_path / "walk").mkdir()
    video = open_video(tmp_path / "walk")
    (tmp_path / "walk").rmdir()
    with pytest.raises(UnusableRecording, match="walk: "):
        video.digest()


MASK = cv2.circle(np.zeros((64, 96), np.uint8), (40, 30), 20, 255, -1)


@pytest.mark.parametrize(
    "stored",
    [
        MASK.astype(np.uint16),
        MASK.astype(np.uint16) * 257,
        np.dstack([0 * CLIP[0], MASK]),
        np.dstack([0 * CLIP[0] + 255, MASK]),
        np.dstack([CLIP[0], MASK]),
        np.dstack([MASK, MASK, MASK, 0 * MASK + 255]),
    ],
    ids=["16 bits to 255", "16 bits", "alpha on black", "alpha on white", "cut out", "opaque"],
)
@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_masks_are_visible_however_they_are_stored(tmp_path, stored, suffix):
    cv2.imwrite(str(tmp_path / f"a.{suffix}"), stored)
    assert np.array_equal(read_image(tmp_path / f"a.{suffix}"), np.dstack([MASK] * 3))
