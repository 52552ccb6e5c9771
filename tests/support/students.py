"""Plays a student at each exercise of a chapter: no answer, the solution, and other answers.

The other answers are in ``tests/answers/NN.toml``, where NN begins the chapter's name:

    [[five-calls]]
    answer = "share_above = 0.7"
    told = "Not right yet: share_above is 0.7.*tied"

Each is run after the solution, on a copy of the notebook's names, and what the check then says must
match ``told``. To try one chapter: ``python tests/support/students.py chapters/01-*.ipynb``.
"""

import re
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient


def tagged(cell, tag):
    return cell.cell_type == "code" and tag in cell.metadata.get("tags", [])


def exercise_of(check):
    call = re.search(r'check\(\s*"([\w-]+)"', check.source)
    assert call, f"this cell does not call oc.teaching.check:\n{check.source}"
    return call[1]


def other_answers(name):
    path = Path(__file__).parents[1] / "answers" / f"{name.split('-')[0]}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


def lesson(name, solved):
    """A notebook in which each cell that is to say something has the pattern in its metadata."""

    def cell(source, told=None):
        return nbformat.v4.new_code_cell(source, metadata={"told": told} if told else {})

    code = [c for c in solved if c.cell_type == "code" and not tagged(c, "remove-cell")]
    cells = [
        cell(c.source, "Not answered yet" if tagged(c, "check") else None)
        for c in code
        if not tagged(c, "solution")
    ]
    answers = other_answers(name)
    for c in code[next(i for i, c in enumerate(code) if tagged(c, "exercise")) :]:
        cells.append(cell(c.source, r"Right\. " if tagged(c, "check") else None))
        for other in answers[exercise_of(c)] if tagged(c, "check") else []:
            attempt = f"{other['answer']}\n{c.source}"
            cells.append(cell(f"exec({attempt!r}, dict(globals()))", other["told"]))
    return nbformat.v4.new_notebook(cells=cells)


def said(cell):
    return "".join(o.get("text", "") + o.get("evalue", "") for o in cell.outputs).strip()


def surprises(ran):
    """The cells of a lesson that did not say what they should, or raised what they should not."""
    found = []
    for cell in ran.cells:
        told = cell.metadata.get("told", "")
        errors = [(o.ename, len(o.traceback)) for o in cell.outputs if o.output_type == "error"]
        # A wrong answer gets one line, and no traceback that could show the right one.
        expected = [("AssertionError", 1)] if told.startswith("Not right yet") else []
        warned = any(output.get("name") == "stderr" for output in cell.outputs)
        if errors != expected or warned or not re.search(told, said(cell), re.DOTALL):
            found.append(f"{cell.source}\n  expected: {told}\n  got: {errors} {said(cell)}")
    return found


if __name__ == "__main__":
    chapter = Path(sys.argv[1])
    notebook = lesson(chapter.name, nbformat.read(chapter, as_version=4).cells)
    with TemporaryDirectory() as folder:
        NotebookClient(notebook, allow_errors=True).execute(cwd=folder)
    print(*(said(cell) for cell in notebook.cells if "told" in cell.metadata), sep="\n")
    sys.exit("\n\n".join(surprises(notebook)) or None)
