"""The questions that end each chapter. They are in ``book/quizzes``, a TOML file for a chapter.

A choice is a ``<details>`` that unfolds to its verdict, so the page needs no script for them.
"""

import tomllib
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

from motionbook.errors import InputError

Question = dict[str, Any]

_inline = MarkdownIt("commonmark", {"html": False}).renderInline


def read_quiz(path: Path) -> list[Question]:
    """Questions, each with `ask` and `choices`. A choice has `right` or `wrong`, and `why`."""
    questions = tomllib.loads(path.read_text("utf-8"))["question"]
    for number, question in enumerate(questions, 1):
        kinds = sorted(sorted(choice) for choice in question["choices"])
        if kinds != [["right", "why"], *[["why", "wrong"]] * (len(kinds) - 1)]:
            raise InputError(f"{path}: question {number} needs one right choice, and each its why")
    return questions


def quiz_markdown(questions: list[Question]) -> str:
    """A section to end a chapter with."""
    blocks = [_question(number, question) for number, question in enumerate(questions, 1)]
    return "\n\n".join(["## Check yourself", "Choose an answer, and it says why.", *blocks])


def _question(number: int, question: Question) -> str:
    name = f"question-{number}"
    lines = [
        f'<div class="quiz" role="group" aria-labelledby="{name}">',
        f'<p id="{name}"><strong>{number}.</strong> {_inline(question["ask"])}</p>',
    ]
    for letter, choice in zip("abcdefgh", question["choices"]):
        kind, verdict = ("right", "Right.") if "right" in choice else ("wrong", "No.")
        lines += [
            f'<details class="{kind}" name="{name}">',
            f"<summary>({letter}) {_inline(choice[kind])}</summary>",
            f"<p><strong>{verdict}</strong> {_inline(choice['why'])}</p>",
            "</details>",
        ]
    return "\n".join([*lines, "</div>"])
