import threading

import cv2
import numpy as np
import pytest

from encoding import swinging
from motionbook.dance.trajectories import dense_trajectories
from motionbook.errors import UnusableRecording, remark, remarks_made
from motionbook.support.threads import read_ahead
from motionbook.video.base import Frames


@pytest.fixture
def threads(monkeypatch):
    return lambda count: monkeypatch.setattr(cv2, "getNumThreads", lambda: count)


@pytest.mark.parametrize("count", [1, 2])
def test_another_thread_works_only_where_opencv_may_have_one(threads, count):
    threads(count)
    makers = set(read_ahead(threading.get_ident() for _ in range(9)))
    assert (makers == {threading.get_ident()}) == (count == 1)


def test_reading_ahead_is_bounded_and_stops_with_its_reader(threads):
    threads(2)
    before, numbers = threading.active_count(), iter(range(100))
    ahead = read_ahead(numbers, depth=4)
    assert next(ahead) == 0
    ahead.close()
    assert next(numbers) <= 5
    assert threading.active_count() == before


def test_remarks_and_refusals_cross_from_the_thread(threads):
    def failing():
        remark("nearly there")
        yield 1
        raise UnusableRecording("cut off")

    threads(2)
    with remarks_made() as remarks, pytest.raises(UnusableRecording, match="cut off"):
        list(read_ahead(failing()))
    assert remarks == ["nearly there"]


def test_threads_give_the_same_trajectories(threads):
    clip, found = Frames(list(swinging("across"))), []
    for count in (1, 2):
        threads(count)
        found.append(np.vstack(list(dense_trajectories(clip.grey()))))
    assert np.array_equal(*found)
