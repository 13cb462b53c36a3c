"""The canaries of what is done with a method: searching, turning strangers away, and timelines."""

import numpy as np

from canaries.samples import labelled
from canaries.sketch import exactly, sketch
from motionbook.dance.segments import best_path
from motionbook.methods.method import Scores
from motionbook.methods.registry import make_method
from motionbook.models.ranking import Codes, Query, learn_aspects, rank
from motionbook.models.rejection import Threshold, cues
from motionbook.models.timeline import PENALTY, gains


def search_outputs():
    *archive, asked, mirrored = labelled("dancer", 20, seed=1)[0]
    aspects = learn_aspects(make_method("dancer", "smoke"), archive)
    codes, query = Codes.of(aspects, archive), Query(aspects, [[asked], [mirrored]])
    stretches = np.arange(len(archive) - 1)[:, None] + [0, 2]
    rough = query.by_codes(codes, stretches)
    close = query.closely(codes, stretches, rough)
    ranking = rank(query, stretches, rough, lambda chosen: close[..., chosen], 4)
    yield "order", exactly(ranking.order.tolist())
    yield "shares", sketch(ranking.shares)


def threshold_outputs():
    scores = Scores(*np.random.default_rng(0).random((2, 40, 1, 4)) - 1)
    for name, distances in {"scores": False, "distances": True}.items():
        signs = cues(scores, distances)
        yield name, sketch(Threshold.fit(signs[:29]).margin(signs[29:]))


def timeline_outputs():
    rng = np.random.default_rng(0)
    by_piece = gains(rng.random((200, 3)), rng.normal(0.5, 1, 200))
    yield "gains", sketch(by_piece)
    yield "labels", exactly(list(map(int, best_path(by_piece, PENALTY))))


CANARIES = {"search": search_outputs, "threshold": threshold_outputs, "timeline": timeline_outputs}
