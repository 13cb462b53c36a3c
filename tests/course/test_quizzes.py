"""The questions that end the chapters."""

from collections import Counter

import pytest

from motionbook.errors import InputError
from motionbook.runner.quizzes import quiz_markdown, read_quiz
from motionbook.support.storage import PROJECT


def pages(folder, pattern):
    return {path.relative_to(folder).with_suffix("").as_posix() for path in folder.glob(pattern)}


QUIZZES = PROJECT / "book" / "quizzes"
TEACHING = ("foundations", "dance", "gait", "beyond", "yours")
CHAPTERS = {page for part in TEACHING for page in pages(PROJECT / "notebooks", f"{part}/*.ipynb")}


def test_every_teaching_chapter_has_three_to_five_questions():
    assert pages(QUIZZES, "*/*.toml") == CHAPTERS
    for path in QUIZZES.glob("*/*.toml"):
        questions = read_quiz(path)
        assert 3 <= len(questions) <= 5, path
        for question in questions:
            assert len({choice["why"] for choice in question["choices"]} - {""}) >= 3, path


def test_neither_place_nor_length_gives_the_answers_away():
    choices = [each["choices"] for path in QUIZZES.glob("*/*.toml") for each in read_quiz(path)]
    by_length = [sorted(each, key=lambda c: len(c.get("right") or c["wrong"])) for each in choices]
    for orders in (choices, by_length):
        places = Counter(["right" in choice for choice in each].index(True) for each in orders)
        assert max(places.values()) < 0.45 * len(choices), places


def test_a_question_stays_text_and_needs_one_right_choice(tmp_path):
    text = """[[question]]
    ask = "Is a <b> *less*?"
    choices = [{ right = "x < y", why = "So." }, { wrong = "`z`", why = "Not so." }]"""
    (tmp_path / "quiz.toml").write_text(text)
    page = quiz_markdown(read_quiz(tmp_path / "quiz.toml"))
    assert "Is a &lt;b&gt; <em>less</em>?" in page
    assert "(b) <code>z</code></summary>\n<p><strong>No.</strong> Not so." in page
    (tmp_path / "quiz.toml").write_text(text.replace("wrong", "right"))
    with pytest.raises(InputError, match="question 1 needs one right choice"):
        read_quiz(tmp_path / "quiz.toml")
