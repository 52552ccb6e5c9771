"""Each exercise has a checker and a wrong answer. tests/release/test_course.py runs them."""

from pathlib import Path

import nbformat
import pytest

from optclass.teaching.checks import checkers
from support import students

CHAPTERS = sorted((Path(__file__).parents[2] / "chapters").glob("*.ipynb"))


def exercises(path):
    """The name in each exercise's check, in order."""
    _, *parts = "\n".join(
        f"\0{students.exercise_of(cell)}\0" if students.tagged(cell, "check") else cell.source
        for cell in nbformat.read(path, as_version=4).cells
    ).split("{exercise-start}")
    names = [part.split("\0")[1::2] for part in parts]
    assert names
    assert all(len(checks) == 1 for checks in names), f"each exercise needs one check: {names}"
    return [name for (name,) in names]


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_each_exercise_has_a_checker_and_a_wrong_answer(path):
    names, answers = exercises(path), students.other_answers(path.name)
    assert set(names) <= set(checkers())
    assert sorted(answers) == sorted(names)
    for name in names:
        assert any(other["told"].startswith("Not right yet") for other in answers[name]), name


def test_each_checker_serves_one_exercise():
    assert sorted(name for path in CHAPTERS for name in exercises(path)) == sorted(checkers())
