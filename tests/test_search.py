import json
import shutil
from itertools import chain, pairwise

import numpy as np
import pytest
from sklearn.svm import SVC

import motionbook as mb
from encoding import encode, swinging
from motionbook.benchmark.cache import features_of
from motionbook.errors import InputError
from motionbook.methods.occlusion import scores_by_part
from motionbook.methods.registry import make_method
from motionbook.methods.similarity import correlograms
from motionbook.models import index, ranking
from motionbook.models.evidence import answer_trial, hit_trial
from motionbook.models.search import search
from motionbook.plots import playing
from motionbook.video.read import open_video

RUN = {"profile": "smoke", "jobs": 1}


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    """Down for 4 s, across for 4, still for 4, down for 4 and across for 4."""
    down, across = (list(swinging(kind, 8, seconds=4)) for kind in ("down", "across"))
    frames = chain(down, across, down[:1] * 101, down[1:], across)
    return encode(tmp_path_factory.mktemp("films") / "feast.mp4", frames)


def test_a_correlogram_follows_the_tempo_and_not_the_start():
    def wave(period, start=0):
        return np.sin(2 * np.pi * (np.arange(600)[:, None] + [start, start + period / 4]) / period)

    [slow], [same, stretched] = correlograms(wave(30), [1]), correlograms(wave(20, 7), [1, 2 / 3])
    assert slow @ stretched > 0.99 > 0.6 > slow @ same


def test_the_best_stretches_do_not_overlap():
    stretches = np.array([[0, 2], [1, 3], [2, 4], [3, 5]])
    assert ranking.best_apart(np.array([2, 3, 1, 0]), stretches, 9).tolist() == [1, 3]


def test_a_stretch_that_matches_anything_counts_for_less():
    rng, beats = np.random.default_rng(0), np.arange(200)[:, None] / 4 + np.zeros(6)
    bounce, own = np.sin(beats), [np.sin(beats * k + rng.uniform(0, 6, 6)) for k in range(2, 8)]
    archive = [bounce, *(bounce + 1.2 * each for each in own)]
    aspects = ranking.learn_aspects(make_method("rhythm", "smoke"), archive)
    codes, stretches = ranking.Codes.of(aspects, archive), np.arange(7)[:, None] + [0, 1]
    assert codes.usual_matches(0, stretches).argmax() == 0

    query = ranking.Query(aspects, [[bounce + 0.45 * own[0]]])
    [plain] = aspects[0].similarity.match(query.signals[0], codes.signals(0, stretches))
    close = query.closely(codes, stretches, query.by_codes(codes, stretches))
    assert (plain.argmax(), close.argmax()) == (0, 1)


def speeds(frames):
    changes = np.abs(np.diff(frames.astype(float), axis=0))
    return np.concatenate([changes.mean(axis=(0, 1)), changes.mean(axis=(0, 2))])


@pytest.mark.parametrize(
    "method",
    ["dancer", "dt-sum", "rhythm-audio", "dt-fisher+lds", mb.method(speeds, SVC())],
)
def test_a_mirrored_copy_comes_first_and_the_query_never(method, swings):
    frames = [frame[:, ::-1] for frame in swinging("across", 1, size=(144, 96))]
    copy = encode(swings / "copy.avi", frames, "mpeg4")
    query = swings / "Συρτός" / "take 9.MOV"
    hits = mb.search(query, [swings, swings / "up down"], method, **RUN)
    assert list(hits.columns) == ["path", "start", "end", "score"]
    assert hits.path[0] == str(copy) and str(query) not in set(hits.path)
    assert len(hits) == 6 and hits.score.is_monotonic_decreasing


def test_streaklines_find_the_same_motion(swings):
    hits = mb.search(swings / "up down" / "take 1.MOV", swings, "streaklines", 2, **RUN)
    assert hits.path.str.contains("up down").tolist() == [True, True]


def test_a_range_finds_its_like_in_the_same_film(film, swings, motionbook):
    options = "--profile", "smoke", "--jobs", "1", "--top", "20", "--json"
    hits = json.loads(motionbook("search", f"{film}@0:04-8", film, swings, *options)[1])
    spans = [(hit["start"], hit["end"]) for hit in hits if hit["path"] == str(film)]
    assert hits[0]["path"] == str(film) and spans[0] == (16, 20)
    assert sorted(spans) == [(0, 4), (12, 16), (16, 20)]  # neither the query nor the still part
    longer = mb.search(f"{film}@12-20", film, **RUN)
    assert longer[["start", "end"]].to_numpy().tolist() == [[0, 8]]


def test_later_searches_read_only_new_files(swings, monkeypatch, motionbook, cache):
    read, usable_pieces = [], index.usable_pieces
    monkeypatch.setattr(
        index, "usable_pieces", lambda f, *rest: read.append(f.path.name) or usable_pieces(f, *rest)
    )
    monkeypatch.setattr(index, "TEACHERS", 4)
    (swings / "empty.mp4").touch()
    command = "search", swings / "up down" / "take 1.MOV", swings, "--method", "rhythm", "--jobs", 1
    first = motionbook(*command)
    assert first[0] == 0 and "empty.mp4 is skipped: the file is empty" in first[2]
    read.clear()
    assert motionbook(*command) == first and read == ["empty.mp4"]
    encode(swings / "a new one.mp4", swinging("down", 3))
    assert "a new one.mp4" in motionbook(*command)[1].splitlines()[0]
    assert set(read) == {"empty.mp4", "a new one.mp4"}
    encode(swings / "a new one.mp4", swinging("across", 0))
    assert "a new one.mp4" not in motionbook(*command)[1].splitlines()[0]


def test_a_shortlist_finds_what_matching_everything_finds(swings, monkeypatch):
    query = swings / "up down" / "take 1.MOV"
    whole = mb.search(query, swings, **RUN).path[0]
    monkeypatch.setattr(ranking, "SHORTLIST", 1)
    monkeypatch.setattr(ranking, "YARDSTICKS", 3)
    assert mb.search(query, swings, top=1, **RUN).path.tolist() == [whole]


@pytest.mark.parametrize(
    ("query", "method", "message"),
    [
        ("{film}", "walker", "consent"),
        ("{film}", "dancer+body-gei", "consent"),
        ("{film}@8-4", "rhythm", "reversed"),
        ("{film}@8-1:00", "rhythm", "beyond the film"),
        ("{film}@soon", "rhythm", "START-END"),
        ("{film}@8.2-11", "rhythm", "nothing moves"),
        ("{film}.gone", "rhythm", "no such file"),
        ("{film}", "rhythm", "nothing but the query"),
    ],
)
def test_what_cannot_be_searched_says_why(query, method, message, film):
    with pytest.raises(InputError, match=message):
        mb.search(query.format(film=film), film, method, **RUN)


def test_a_folder_of_recordings_is_no_query(swings):
    with pytest.raises(InputError, match=r"is one recording, and .*up down holds several"):
        mb.search(swings / "up down", swings, **RUN)


def _losses(trial):
    """What the score loses without the weightiest moments and tracks, and as many at random."""
    evidence, rng = trial.evidence(), np.random.default_rng(0)
    [whole], places = trial.score([trial.without()]), evidence.places[:3]

    def weightiest(tracks):
        return np.any([place.holds(tracks) for place in places], axis=0)

    some = [[evidence.moments[k] for k in rng.permutation(8)[:3]] for _ in range(8)]
    moments = [trial.without(each) for each in [evidence.moments[:3], *some]]
    choices = [weightiest] + [lambda found: rng.permutation(weightiest(found))] * 8
    tracks = [trial.without(tracks=choice) for choice in choices]
    return evidence, whole, whole - trial.score(moments), whole - trial.score(tracks)


@pytest.fixture
def mixed(tmp_path):
    """For 4 s, the left half swings down. The right swings across, but from 1.5 s to 3 s alone."""
    across = list(swinging("across", 2, seconds=1.5))
    right = across[:1] * 37 + across + across[-1:] * 25
    frames = map(np.hstack, zip(swinging("down", 5, seconds=4), right))
    return open_video(encode(tmp_path / "mixed.mp4", frames))


@pytest.mark.parametrize("name", ["dancer", "dt-sum", "dt-sum+rhythm"])
def test_the_evidence_for_an_answer_is_faithful(name, swings, mixed):
    fitted = mb.train(swings, name, **RUN).method
    array = features_of(mixed, fitted.stages).load()
    assert np.allclose(sum(scores_by_part(fitted, array).values()), fitted.score([array]).classes)
    evidence, whole, moments, tracks = _losses(answer_trial(fitted, "Συρτός", [array], [0, 4]))
    assert len(evidence.parts) > 1 and sum(evidence.parts.values()) == pytest.approx(whole)
    assert moments[0] > moments[1:].mean() and tracks[0] > tracks[1:].max()
    assert 1.4 < evidence.moments[0].start < 3 and evidence.places[0].right > 1.5


def test_the_evidence_for_a_hit_is_faithful(swings, mixed):
    frames = list(mixed)[5:]
    query = encode(swings.parent / "query.mp4", frames)
    found = search(query, [swings, mixed.path], make_method("dancer", "smoke"), jobs=1)
    [hit] = [hit for hit in found.hits if hit.path == str(mixed.path)]
    evidence, whole, moments, tracks = _losses(hit_trial(found, hit, mixed))
    assert [whole, sum(evidence.parts.values())] == pytest.approx([hit.score] * 2, abs=1e-3)
    assert moments[0] > moments[1:].mean() and tracks[0] > tracks[1:].max()
    assert all(a.loss >= b.loss for a, b in pairwise(evidence.places))


def test_a_report_keeps_to_its_size_and_says_what_it_left_out(swings, tmp_path, monkeypatch):
    query, page = swings / "up down" / "take 1.MOV", tmp_path / "r.html"
    shutil.copy(swings / "up down" / "take 9.MOV", swings / "<i>.mov")
    monkeypatch.setattr(playing, "MOST_BYTES", 45_000)
    mb.search(query, swings, "rhythm", report=page, settings={"stretch": 1.5}, **RUN)
    text = page.read_text("utf-8")
    assert "<video" in text and "no room" in text and page.stat().st_size < 45_000 + 6_000
    assert "settings stretch=1.5;" in text and "&lt;i&gt;.mov" in text and "<i>" not in text
