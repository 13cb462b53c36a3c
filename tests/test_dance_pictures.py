from types import SimpleNamespace

import numpy as np
import pytest

from motionbook.benchmark.scoring import Decision
from motionbook.datasets.registry import load_dataset
from motionbook.plots import dance


def test_the_key_has_each_directions_colour_on_that_side():
    key = dance.flow_key(101)
    for u, v in [(1, 1), (-1, 1), (1, -1), (-1, -1)]:
        flow = 2 * 20 / 45.45 * np.array([u, v]).reshape(2, 1, 1)
        expected = dance.flow_colours(flow)[0, 0].astype(int)
        assert np.abs(key[50 + 20 * v, 50 + 20 * u] - expected).max() <= 1
    still_then_right = np.array([[[0, 2]], [[0, 0]]])
    assert dance.flow_colours(still_then_right).tolist() == [[[255, 255, 255], [255, 0, 0]]]


@pytest.mark.parametrize("profile", ["smoke", "quick", "paper"])
def test_every_profile_has_the_followed_clip(profile):
    recordings = load_dataset("circle-dances", profile).recordings
    assert dance.followed_clip(recordings).name == dance.FOLLOWED
    assert dance.followed_clip(recordings[-3:]) is recordings[-3]


@pytest.mark.parametrize(
    ("rank", "words"), [(1, "That is right"), (2, "in place 2 of 3"), (0, "no answer")]
)
def test_the_verdict_follows_the_rank(monkeypatch, rank, words):
    said = []
    monkeypatch.setattr(dance, "say", said.append)
    result = SimpleNamespace(decisions=[Decision("clip", "a", "b", rank)], classes="abc")
    dance.say_verdict(result, SimpleNamespace(name="clip"))
    assert words in said[0]
