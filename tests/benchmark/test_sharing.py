"""Extractors that run together give what each gives alone, for less work."""

from dataclasses import dataclass

import numpy as np
import pytest

from encoding import swinging
from motionbook import flow
from motionbook.benchmark.cache import extract_together, features_of
from motionbook.errors import remark, remarks_made
from motionbook.methods import Streaklines, Trajectories
from motionbook.methods.extractor import run_stages
from motionbook.methods.single_frame import MiddleFrame
from motionbook.support import sharing
from motionbook.support.sharing import Store, once, shared
from motionbook.video.base import Frames

pytestmark = pytest.mark.usefixtures("cache")

STAGES = [Trajectories(side=64), Streaklines(side=64), MiddleFrame(side=64)]


class Lenient(Frames):
    """A video that is padded, and not refused, when it is too short."""

    def refuse(self, cause):
        pass


@dataclass(frozen=True, kw_only=True)
class Backwards(Trajectories):
    def grey(self, video, least=16):
        return reversed(list(super().grey(video, least)))


@pytest.fixture
def flows_found(monkeypatch):
    found, find = [], flow.coarse_to_fine
    monkeypatch.setattr(flow, "coarse_to_fine", lambda *pair: found.append(1) or find(*pair))
    return found


def assert_same_as_alone(video, stages):
    extract_together(video, [[stage] for stage in stages])
    for stage in stages:
        assert np.array_equal(features_of(video, [stage]).load(), run_stages((stage,), video))


def test_a_flow_is_found_once(flows_found):
    video = Frames(list(swinging("across")))
    extract_together(video, [[stage] for stage in STAGES])
    assert all(features_of(video, [stage]).path for stage in STAGES)
    assert len(flows_found) == 39


@pytest.mark.parametrize("room", [0, 2**20, 2**29])
def test_arrays_are_the_same_however_much_is_kept(monkeypatch, room):
    monkeypatch.setattr(sharing, "MOST_BYTES", room)
    others = [Trajectories(side=48), Trajectories(side=64, flow="dis"), Backwards(side=64)]
    assert_same_as_alone(Frames(list(swinging("down"))), STAGES + others)


@pytest.mark.parametrize("lengths", [(10, 30), (30, 10)])
def test_each_extractor_keeps_its_own_padding(lengths):
    video = Lenient(list(swinging("across", seconds=0.8)))
    assert_same_as_alone(video, [Streaklines(side=64, length=length) for length in lengths])


def test_one_refusal_does_not_pass_to_the_others():
    video = Frames(list(swinging("across")))
    long = Streaklines(side=64, length=60)
    extract_together(video, [[long], [STAGES[0]]])
    assert "too short" in features_of(video, [long]).cause
    assert np.array_equal(features_of(video, STAGES[:1]).load(), STAGES[0](video))


def test_a_later_step_is_charged_and_hears_the_remarks(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(sharing.time, "thread_time", lambda: clock[0])

    def slow(seconds):
        clock[0] += seconds
        remark("slow")
        return np.zeros(1)

    store = Store(["three", "three"])
    for saved in (0, 5 + 3):
        with store.open(["three"]), remarks_made() as remarks:
            once(slow, 5)
            assert remarks == ["slow"]
            assert len(list(shared("three", lambda start: map(slow, [1] * (3 - start))))) == 3
        assert (clock[0], store.seconds_saved) == (8, saved)
