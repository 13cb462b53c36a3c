import cv2
import numpy as np
import pytest

from encoding import encode, texture
from motionbook.errors import UnusableRecording
from motionbook.video.base import Frames, Span
from motionbook.video.conform import conform
from motionbook.video.decode import Decoder
from motionbook.video.read import open_video

STRIP = cv2.cvtColor(texture(32, 300), cv2.COLOR_GRAY2RGB)
FILM = np.array([STRIP[:, left : left + 48] for left in range(250)])


@pytest.mark.parametrize(
    ("name", "codec", "fps"),
    [
        ("a.mp4", "libx264", 25),
        ("a.mkv", "libx264", 30),
        ("a.ts", "libx264", 25),
        ("a.mpg", "mpeg2video", 25),
        ("a.avi", "libx264", 25),
        ("a.avi", "mpeg4", 25),
    ],
)
def test_a_range_has_its_very_frames_and_decodes_few_others(
    tmp_path, monkeypatch, name, codec, fps
):
    film = open_video(encode(tmp_path / name, FILM, codec, fps=fps, gop=12))
    frames, decoded, decode = list(film), [], Decoder._decode

    def counted(decoder, packet):
        decoded.append(packet)
        return decode(decoder, packet)

    assert film.seconds == pytest.approx(250 / fps, abs=0.01)
    monkeypatch.setattr(Decoder, "_decode", counted)
    for first in (0, 7, 131, 192, 230):
        decoded.clear()
        span = Span(film, first / fps, (first + 20) / fps)
        assert np.array_equal(list(span), frames[first : first + 20])
        assert len(decoded) < 70
        assert np.array_equal(list(conform(span, 32, fps)), frames[first : first + 20])
        assert span.remarks == []


def test_any_video_has_ranges(tmp_path):
    for number, frame in enumerate(FILM[:50]):
        cv2.imwrite(str(tmp_path / f"{number}.png"), frame)
    for film in (Frames(FILM[:50]), open_video(tmp_path), Span(Frames(FILM), 0, 2)):
        span = Span(film, 1.01, 9)
        assert np.array_equal(list(span), FILM[26:50])
        assert [second for second, _ in span.timed()] == pytest.approx(np.arange(24) / 25)
        assert (film.seconds, span.seconds) == pytest.approx((2, 0.99))
        assert span.digest() != Span(film, 1, 9).digest()


def test_a_range_beyond_the_end_is_refused(tmp_path):
    with pytest.raises(UnusableRecording, match="no frames from 20 s to 30 s"):
        list(Span(open_video(encode(tmp_path / "a.mp4", FILM)), 20, 30))
