"""``methods``, ``evaluate`` and ``compare``."""

import json
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, echo

import motionbook as mb
from motionbook.cli.options import (
    AsJson,
    Conditions,
    Jobs,
    MethodName,
    Profile,
    Scheduler,
    Seed,
    Settings,
    assignments,
)
from motionbook.errors import InputError

if TYPE_CHECKING:
    from motionbook.benchmark.results import Result

Data = Annotated[str, Argument(help="A data set's name, or a folder of recordings.")]
Protocol = Annotated[str, Option(help="By default, the set's first. Or a splitter: GroupKFold(3).")]
Report = Annotated[
    Path | None, Option(metavar="FILE.html", dir_okay=False, help="Write a page with each mistake.")
]


def methods(
    name: Annotated[str | None, Argument(help="Show this method's settings.")] = None,
    profile: Profile = None,
) -> None:
    """List the methods and what each suits, or one method's settings."""
    from motionbook.methods.catalogue import METHODS

    for each, entry in METHODS.items():
        if name in (None, each):
            echo(f"{each} ({entry.subject}; {entry.origin})\n{_indented(entry.suits)}")
    for setting, value, allowed, meaning in mb.settings(name, profile).to_numpy() if name else []:
        words = f"{meaning} It is {allowed}." if allowed else ""
        echo(f"\n{setting} = {json.dumps(value)}\n{_indented(words)}")


def _indented(text: str) -> str:
    return textwrap.fill(text, 100, initial_indent="    ", subsequent_indent="    ")


def evaluate(
    dataset: Data,
    method: MethodName,
    protocol: Protocol = "",
    profile: Profile = None,
    seed: Seed = 0,
    settings: Settings = None,
    conditions: Conditions = None,
    shuffle: Annotated[bool, Option("--shuffle", help="Control: shuffle the labels.")] = False,
    report: Report = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Score one method on one data set or folder."""
    run = {"protocol": protocol, "profile": profile, "seed": seed, "jobs": jobs, "shuffle": shuffle}
    changes = {"settings": assignments(settings), "conditions": assignments(conditions)}
    [result] = _scored(dataset, [method], run | changes, scheduler, report)
    echo(json.dumps(result.record()) if as_json else _summary(dataset, result))
    _fail_on_bad_files([result])


def compare(
    dataset: Data,
    names: Annotated[list[str], Option("--method", help="Give two or more.")],
    protocol: Protocol = "",
    profile: Profile = None,
    seed: Seed = 0,
    conditions: Conditions = None,
    report: Report = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Score several methods on the same folds, with paired tests."""
    from motionbook.benchmark.comparison import readable_tests

    if len(names) < 2 or len(set(names)) < len(names):
        raise InputError("give --method two or more times, with different methods")
    run = {"protocol": protocol, "profile": profile, "seed": seed, "jobs": jobs}
    results = _scored(
        dataset, names, run | {"conditions": assignments(conditions)}, scheduler, report
    )
    tests = mb.compare(*results)
    if as_json:
        echo(
            json.dumps(
                {"results": [r.record() for r in results], "tests": tests.to_dict("records")}
            )
        )
    else:
        echo("\n".join(_summary(dataset, result) for result in results))
        echo(f"\n{readable_tests(tests).to_string(index=False)}")
    _fail_on_bad_files(results)


def _scored(
    dataset: str, names: list[str], run: dict[str, Any], scheduler: str | None, report: Path | None
) -> list["Result"]:
    from motionbook.methods.registry import recipe_of

    recipes = [recipe_of(name) for name in names]  # a slip in the last must not wait for the others
    if report:
        from motionbook.plots.playing import check_report

        check_report(report)
    with mb.cluster(scheduler):
        results = [mb.evaluate(dataset, recipe, **run) for recipe in recipes]
    for result in results:
        whose = f" to {result.method}" if len(results) > 1 else ""
        for name, remark in result.remarks.items():
            echo(f"{name}: {remark}", err=True)
        for name, cause in result.unusable.items():
            echo(f"{name}: {cause} (an error{whose} wherever it is tested)", err=True)
    if report:
        mb.report(results, report)
    return results


def _summary(dataset: str, result: "Result") -> str:
    return f"{result.method} on {dataset} ({result.kind}, {result.protocol}): {result}"


def _fail_on_bad_files(results: list["Result"]) -> None:
    """On a registered set, what a method cannot use is just part of its score."""
    if any(result.unusable and result.kind == "own recordings" for result in results):
        raise Exit(1)
