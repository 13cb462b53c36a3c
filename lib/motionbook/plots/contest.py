"""One method against another on several sets: the evidence for a chapter's verdict."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from motionbook.benchmark.comparison import paired_tests
from motionbook.benchmark.results import Result, pool, select
from motionbook.benchmark.statistics import holm
from motionbook.datasets.registry import entry_of
from motionbook.plots.page import show_table

DANCES = ("circle-dances", "mocap-dances", "street-dances", "bachata", "weizmann4", "jhmdb")
AHEAD, BEHIND, LUCK, TOO_FEW = "ahead", "behind", "could be luck", "too few groups to tell"

#: A set's name, alone or with changes: its ``protocol``, or any of its conditions.
Ground = str | tuple[str, Mapping[str, Any]]


def contest(
    results: Sequence[Result], method: str, rival: str, grounds: Sequence[Ground]
) -> pd.DataFrame:
    """A row for each ground on which both were run, pooled over the seeds that they share.

    Its columns are the results ``ours`` and ``theirs``, our lead in ``points``, and the
    ``outcome`` of the paired test, with Holm's correction for the number of rows.
    """
    rows = {}
    for ground in grounds:
        dataset, changes = (ground, {}) if isinstance(ground, str) else ground
        conditions = dict(changes)
        protocol = conditions.pop("protocol", entry_of(dataset).protocols[0])
        where = {"dataset": dataset, "protocol": protocol, "conditions": conditions}
        found = [select(results, method=name, **where) for name in (method, rival)]
        if seeds := {r.seed for r in found[0]} & {r.seed for r in found[1]}:
            ours, theirs = (pool([r for r in each if r.seed in seeds]) for each in found)
            [test] = paired_tests({method: ours, rival: theirs}).itertuples()
            lead = 100 * (ours.accuracy - theirs.accuracy)
            words = [dataset, *(v if k == "protocol" else f"{k}={v}" for k, v in changes.items())]
            rows[", ".join(words)] = (ours, theirs, lead, test.groups, test.p)
    columns = ["ours", "theirs", "points", "groups", "p"]
    table = pd.DataFrame(list(rows.values()), list(rows), columns)
    return table.assign(outcome=list(map(_outcome, table.points, table.groups, holm(table.p))))


def _outcome(points: float, groups: int, p: float) -> str:
    if p < 0.05:
        return AHEAD if points > 0 else BEHIND
    least_p = 2.0 ** (1 - groups)  # if every group fell the same way
    return LUCK if least_p < 0.05 else TOO_FEW


def show_contest(method: str, rival: str, grounds: Sequence[Ground] = DANCES) -> pd.DataFrame:
    """Show the :func:`contest` of the stored records, and return it."""
    table = contest(Result.recorded(), method, rival, grounds)
    show_table(
        [
            {
                "set": f"{row.Index} ({row.ours.kind})",
                method: f"{row.ours.rate}{' STALE' * row.ours.stale}",
                rival: f"{row.theirs.rate}{' STALE' * row.theirs.stale}",
                "paired test": row.outcome,
            }
            for row in table.itertuples()
        ],
        f"Is {method} ahead of {rival}? Stored records at the quick profile, with right/tested "
        "and the 95% interval. The tests take the group as their unit, with Holm's correction.",
    )
    return table
