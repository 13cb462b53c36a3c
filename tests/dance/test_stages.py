"""What every dance method offers beside its score: refusals, pictures, joins and similarity."""

from itertools import islice

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from motionbook.dance.sampling import sample_stream
from motionbook.dance.streaklines import critical_streaklines
from motionbook.dance.trajectories import LAST_FRAME, tracks_so_far
from motionbook.errors import InputError, UnusableRecording
from motionbook.flow import flow_pyramids
from motionbook.methods import frames as shared
from motionbook.methods import xclip
from motionbook.methods.classifier import scores_and_similarity
from motionbook.methods.registry import make_method
from motionbook.video.base import Frames
from motionbook.video.conform import STRETCH
from motionbook.video.prescribed import StoredFrames

STAGES = ["dt-sum", "streaklines", "lds", "rhythm", "single-frame"]
METHODS = [*STAGES, "lds-dt", "idt-fisher", "rhythm-audio"]


def moving(count=40, down=False, seed=0):
    """A patch that sways over a textured ground."""
    rng = np.random.default_rng(seed)
    ground, patch = (128 + 250 * gaussian_filter(rng.normal(size=(n, n)), 1.5) for n in (64, 24))
    frames = np.tile(ground, (count, 1, 1))
    for t, frame in enumerate(frames):
        left = 20 + round(12 * np.sin(t / 6))
        frame[20:44, left : left + 24] = patch
    return (frames.swapaxes(1, 2) if down else frames).clip(0, 255).astype(np.uint8)


def still(count):
    return moving(1).repeat(count, axis=0)


class Counting(Frames):
    read = 0

    def __iter__(self):
        for frame in super().__iter__():
            self.read += 1
            yield frame


def stage_of(name, **settings):
    return make_method(name, "smoke", **settings).stages[0]


@pytest.mark.parametrize(
    ("video", "cause"),
    [
        (Frames(moving(20)[::10], fps=1), "2.00 s hold 2 distinct frames"),
        (Frames(moving(100), fps=240), r"too short: 0.40 s, where 0.\d\d s are needed"),
        (Frames(still(30)), "nothing moves"),
    ],
)
@pytest.mark.parametrize("name", STAGES)
def test_a_short_or_still_recording_is_refused_after_its_pictures(name, video, cause):
    with pytest.raises(UnusableRecording, match=cause):
        stage_of(name)(video)
    panels = stage_of(name).show(video)
    assert [panel.title for panel in islice(panels, 2)] == ["A working frame", "What moved"]
    with pytest.raises(UnusableRecording, match=cause):
        next(panels)


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("dt-sum", "side", 100_000),
        ("dt-sum", "fps", float("inf")),
        ("dt-sum", "fps", float("nan")),
        ("dt-sum", "cost", float("nan")),
        ("dt-sum", "length", 10**6),
        ("dt-sum", "fusion", "product"),
        ("dt-sum", "descriptors", "HOG+SIFT"),
        ("streaklines", "region", 10**6),
        ("streaklines", "encoding", "polar"),
        ("lds", "order", 1000),
        ("lds-dt", "order", 1000),
        ("lds-dt", "stride", 0),
        ("idt-fisher", "components", 10**6),
        ("rhythm", "stretch", float("nan")),
        ("rhythm-audio", "use", "smell"),
        ("xclip", "span", 10**9),
    ],
)
def test_an_absurd_setting_is_refused_before_any_work(name, setting, value):
    with pytest.raises(InputError, match=f"{setting} must be"):
        make_method(name, "smoke", **{setting: value})


@pytest.mark.parametrize("name", METHODS)
def test_every_benchmark_clip_gets_an_answer_and_is_most_like_itself(name):
    method = make_method(name, "smoke")
    clips = [moving(), moving(down=True, seed=1), moving(15, seed=2), still(15)]
    samples = [method.extract(StoredFrames(Frames(clip, fps=30))) for clip in clips]
    model = method.estimator.fit(samples, ["a", "b", "a", "b"])
    assert np.isfinite(model.decision_function(samples)).all()
    _, similarity = scores_and_similarity(model, samples[:2])
    assert similarity.shape == (2, 4)
    assert similarity.argmax(axis=1).tolist() == [0, 1]


def test_a_benchmark_clip_is_not_retimed():
    frames = moving(30)
    assert np.array_equal(
        list(stage_of("dt-sum", fps=10).grey(StoredFrames(Frames(frames, fps=30)))), frames
    )


@pytest.mark.parametrize("name", STAGES)
def test_playing_the_start_of_a_film_reads_little_of_it(name):
    film = Counting(np.tile(moving(100), (20, 1, 1)))
    moments = list(islice(stage_of(name).play(film), 10))
    assert len(moments) == 10
    assert all(
        panel.image.shape[0] == stage_of(name).side for panels in moments for panel in panels
    )
    assert film.read < 4 * STRETCH  # each of two readers looks one and a half ahead, for edits


def test_the_tracks_that_are_played_are_those_that_are_described():
    stage, video = stage_of("dt-sum", tracks=10**6), Frames(moving())
    rows = stage(video)
    drawn = [panel.lines["tracks"] for [panel] in stage.play(video)]
    assert sum(map(len, drawn)) == stage.length * len(rows)
    assert np.array_equal(drawn[20], tracks_so_far(rows, 20))


def test_what_moved_is_where_the_patch_went():
    moved = list(stage_of("single-frame").show(Frames(moving())))[1].regions["changed"]
    assert moved[24:40, 12:52].mean() > 0.9
    assert not moved[:16].any()


def test_joined_tracks_keep_their_place_in_time_and_their_number():
    stage, frames = stage_of("dt-sum", tracks=10**6), moving(59)
    first, second = stage(Frames(frames[:30])), stage(Frames(frames[29:]))
    joined = stage.joined([first, second], 29)
    assert np.array_equal(joined[len(first) :, LAST_FRAME], second[:, LAST_FRAME] + 29)
    assert len(stage_of("dt-sum", tracks=7).joined([first, second], 29)) == 7


@pytest.mark.parametrize("name", ["streaklines", "lds", "rhythm"])
def test_joined_pieces_have_the_shape_of_the_whole(name):
    stage, frames = stage_of(name), moving(59)
    joined = stage.joined([stage(Frames(frames[:30])), stage(Frames(frames[29:]))], 29)
    assert joined.shape == stage(Frames(frames)).shape


def test_tracing_only_the_sampled_streaklines_changes_none():
    stage, video = stage_of("streaklines"), Frames(moving())
    every = critical_streaklines(pyramid[0] for pyramid in flow_pyramids(video.grey()))
    assert np.array_equal(stage(video), sample_stream(every, stage.lines))


def test_rhythm_audio_builds_on_the_stage_of_rhythm():
    assert stage_of("rhythm-audio", side=48).parts == ((stage_of("rhythm", side=48),),)


def test_only_a_long_film_is_read_twice_for_its_middle_frame(monkeypatch):
    stage, short, long = (
        stage_of("single-frame", bars=False),
        Counting(moving()),
        Counting(moving()),
    )
    held = stage(short)
    monkeypatch.setattr(shared, "HELD_BYTES", 10 * 64 * 64)
    assert np.array_equal(stage(long), held)
    assert short.read == 40 < long.read


def test_xclip_reads_a_clip_once_and_embeds_stretches_from_end_to_end(monkeypatch):
    monkeypatch.setattr(xclip, "embed", lambda frames: np.array([f[0, 0, 0] for f in frames]))
    frames = moving()
    frames[:, :4, :4] = np.arange(40)[:, None, None]
    clip = Counting(frames)
    embedding = stage_of("xclip", side=64, span=16, bars=False)(clip)
    assert np.array_equal(embedding, (np.arange(0, 16, 2) + np.arange(24, 40, 2)) / 2)
    assert clip.read == 40
