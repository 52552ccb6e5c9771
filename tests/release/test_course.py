"""The hand-out, in an environment that has only that folder."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[2]
COURSE = ROOT / "_build" / "course"
NAMES = sorted(path.name for path in (ROOT / "chapters").glob("*.ipynb"))


def cells(folder, name):
    return nbformat.read(folder / name, as_version=4).cells


def tagged(cell, tag):
    return tag in cell.metadata.get("tags", [])


@pytest.fixture(scope="session")
def classroom(new_environment, tmp_path_factory):
    folder = shutil.copytree(COURSE / "student", tmp_path_factory.mktemp("class") / "student")
    return folder, new_environment("-r", "requirements.txt", cwd=folder)


@pytest.mark.parametrize("name", NAMES)
def test_the_student_copy_gives_nothing_away(name):
    student, solved = cells(COURSE / "student", name), cells(COURSE / "solutions", name)
    assert [c.source for c in student] == [c.source for c in solved if not tagged(c, "solution")]
    checks = [cell for cell in student if tagged(cell, "check")]
    assert sum(tagged(cell, "solution") for cell in solved) == 2 * len(checks) >= 6
    assert not any(cell.outputs for cell in checks)
    prose = "\n".join(cell.source for cell in student if cell.cell_type == "markdown")
    assert not re.search(r"Solution to|:::|\{[a-z:]+\}`", prose)


def test_no_check_needs_a_name_that_only_a_solution_defines():
    undefined_names = ["check", "--isolated", "--no-cache", "--select", "F821"]
    subprocess.run(
        [sys.executable, "-m", "ruff", *undefined_names, *COURSE.glob("student/*.ipynb")],
        check=True,
    )


@pytest.mark.parametrize("name", NAMES)
def test_only_the_checks_fail_and_the_solutions_mend_them(classroom, name):
    """The copies agree up to the first exercise, so that part runs once and both endings follow."""
    folder, run = classroom
    student, solved = cells(folder, name), cells(COURSE / "solutions", name)
    ending = solved[next(i for i, cell in enumerate(solved) if tagged(cell, "exercise")) :]
    for cell in ending:
        cell.id += "-solved"
    nbformat.write(nbformat.v4.new_notebook(cells=student + ending), folder / f"both-{name}")
    run("jupyter", "execute", "--allow-errors", "--inplace", f"both-{name}", cwd=folder)

    ran = cells(folder, f"both-{name}")
    failed = [c.id for c in ran if any(o.output_type == "error" for o in c.get("outputs", []))]
    assert failed == [cell.id for cell in student if tagged(cell, "check")]
