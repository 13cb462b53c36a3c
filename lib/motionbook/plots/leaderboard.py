"""Boards: every method that was scored on one set in one way, best first."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

import pandas as pd
from IPython.display import HTML, display

from motionbook.benchmark.comparison import paired_tests
from motionbook.benchmark.results import Result, pool, select
from motionbook.datasets.registry import DATASETS
from motionbook.methods.registry import CONTROL, METHODS
from motionbook.plots.page import say

#: The methods that rest on a network trained elsewhere.
NETWORKS = ("xclip",)


@dataclass(frozen=True)
class Board:
    """The results of one set, protocol and profile, with every method at its defaults.

    Attributes
    ----------
    runs
        Each method's results, one for each seed.
    ranked
        The same, pooled over seeds, best first.
    """

    runs: dict[str, list[Result]]
    ranked: dict[str, Result]

    @classmethod
    def of(
        cls,
        results: Iterable[Result],
        dataset: str,
        protocol: str = "",
        profile: str = "quick",
        **conditions: Any,
    ) -> "Board":
        """Choose from `results`. Without a `protocol`, it is the set's default."""
        protocol = protocol or DATASETS[dataset].protocols[0]
        where: dict[str, Any] = {"dataset": dataset, "protocol": protocol, "method": list(METHODS)}
        runs = defaultdict(list)
        for result in select(results, profile=profile, conditions=conditions, **where):
            runs[result.method].append(result)
        pooled = {name: pool(sorted(each, key=lambda r: r.seed)) for name, each in runs.items()}
        return cls(runs, dict(sorted(pooled.items(), key=lambda item: -item[1].accuracy)))

    @property
    def rivals(self) -> list[str]:
        """The methods that are not controls, best first."""
        return [name for name in self.ranked if METHODS[name].origin != CONTROL]

    @property
    def leaders(self) -> list[str]:
        """The best of the rivals, and any that tie with it."""
        best = self.ranked[self.rivals[0]].accuracy
        return [name for name in self.rivals if self.ranked[name].accuracy == best]

    def lead(self) -> float:
        """The p of the gap between the best two, corrected for every pair that could be tested."""
        tests = paired_tests({name: self.ranked[name] for name in self.rivals})
        best_two = tests[["higher", "lower"]].isin(self.rivals[:2]).all(axis=1)
        return float(tests.loc[best_two, "p (Holm)"].item())

    def verdict(self) -> str:
        """One sentence: who wins, and whether the gap passes the paired test."""
        if len(self.rivals) < 2:
            return "There are not yet two methods to compare."
        first, second = self.rivals[:2]
        if len(self.leaders) > 1:
            *some, last = (f"`{name}`" for name in self.leaders)
            sentence = f"{', '.join(some)} and {last} tie for first place"
        else:
            p = self.lead()
            link, passes = ("and", "passes") if p < 0.05 else ("but", "does not pass")
            shown = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
            sentence = f"`{first}` wins, {link} its lead over `{second}` {passes} the paired test"
            sentence += f" ({shown})"
        if first in NETWORKS:
            classical = next(name for name in self.rivals if name not in NETWORKS)
            sentence += f"; the best with no trained network is `{classical}`"
        top = next(iter(self.ranked))
        if self.ranked[top].accuracy > self.ranked[first].accuracy:
            sentence += f"; the control `{top}` scores higher still"
        return sentence + "."

    def html(self, title: str, notes: Mapping[str, str]) -> str:
        """The table. It has few columns, so that a phone shows them all."""
        any_result = next(iter(self.ranked.values()))
        facts = [any_result.kind, f"{any_result.protocol}, profile {any_result.profile}"]
        facts.append(f"chance {any_result.chance:.0%}")
        headings = ["method", "rate (95% interval)", "CPU"]
        if any_result.uneven:
            facts.append(f"largest class {any_result.largest_share:.0%}")
            headings.insert(2, "balanced")
        head = "".join(f"<th>{heading}</th>" for heading in headings)
        rows = "".join(self._rows(name, notes.get(name, "")) for name in self.ranked)
        return (
            f'<div class="results-title">{escape(title)} ({"; ".join(facts)})</div>'
            f'<div class="board tex2jax_ignore mathjax_ignore"><table>'
            f"<thead><tr>{head}</tr></thead>{rows}</table></div>"
        )

    def _rows(self, name: str, note: str) -> str:
        """A method's figures and, under them, where they come from and how to rerun them."""
        result, seeds = self.ranked[name], sorted(run.seed for run in self.runs[name])
        cells = [name, f"<b>{result.accuracy:.0%}</b> ({result.rate.span})"]
        cells += [f"{result.balanced_accuracy:.0%}"] * result.uneven
        cells.append(_duration(sum(result.seconds.values())))
        facts = [f"{result.correct} of {result.total} right"]
        if result.unusable:
            facts.append(f"{len(result.unusable)} refused")
        if len(seeds) > 1:
            facts.append(f"seeds {', '.join(map(str, seeds))}")
        if METHODS[name].origin == CONTROL:
            facts.append("a control")
        commands = sorted(run.provenance["command"] for run in self.runs[name])
        return (
            f"<tbody><tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
            f'<tr><td colspan="{len(cells)}"><details>'
            f"<summary>{'; '.join([*facts, result.origin])}. {escape(note)}</summary>"
            f"{''.join(f'<code>{escape(command)}</code>' for command in commands)}"
            "</details></td></tr></tbody>"
        )


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"


def show_board(board: Board, title: str, notes: Mapping[str, str] | None = None) -> None:
    """Show a board and its verdict. `notes` say why a method does not suit the set.

    Such a method has its note in its row, or under the table if it was not scored.
    """
    if not board.ranked:
        say(f"*{title}: nothing has been scored yet.*")
        return
    notes = notes or {}
    display(HTML(board.html(title, notes)))
    say(board.verdict())
    left_out = defaultdict(list)
    for name, note in notes.items():
        if name not in board.ranked:
            left_out[note].append(f"`{name}`")
    if left_out:
        say(
            "\n".join(f"- Not scored: {', '.join(each)}. {note}" for note, each in left_out.items())
        )


def winners(boards: Mapping[str, Board]) -> pd.DataFrame:
    """A row for each board that has a contest: its best method, and whether its lead is clear."""
    rows = []
    for title, board in boards.items():
        if len(board.rivals) > 1:
            best, tied = board.ranked[board.rivals[0]], len(board.leaders)
            name = best.method if tied == 1 else f"{tied} tie"
            rate = f"{best.accuracy:.0%}{' STALE' * best.stale}"
            rows.append((title, name, rate, "yes" if board.lead() < 0.05 else "no"))
    return pd.DataFrame(rows, columns=["set", "best", "rate", "clear lead"])
