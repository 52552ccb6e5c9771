"""Chapters that a reader can switch to their own file."""

import json
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from optclass.teaching.sliders import MIME_TYPE
from support.made_up import santander_file

CHAPTERS = Path(__file__).parents[2] / "chapters"


def read(number):
    return nbformat.read(next(CHAPTERS.glob(f"{number}-*.ipynb")), as_version=4)


@pytest.mark.parametrize("number", ["06", "07"])
def test_no_code_in_view_asks_whether_the_clients_are_simulated(number):
    for cell in read(number).cells:
        assert "SIMULATED" not in cell.source or "hide-input" in cell.metadata.get("tags", [])


@pytest.mark.parametrize("number", ["06", "07"])
def test_the_santander_chapters_run_on_the_readers_file(tmp_path, number):
    santander_file(3000).to_csv(tmp_path / "train.csv", index=False)
    chapter = read(number)
    (setting,) = [cell for cell in chapter.cells if cell.source.startswith("TRAIN_CSV = None")]
    setting.source = setting.source.replace("None", "'train.csv'", 1)
    NotebookClient(chapter).execute(cwd=tmp_path)
    outputs = [output for cell in chapter.cells for output in cell.get("outputs", [])]
    printed = "".join(output.get("text", "") for output in outputs)
    assert "your file: 3,000 clients" in printed
    # So few clients cannot fill a mesh's cells, and the reader should be told.
    assert "Warning" not in printed.replace("UserWarning: The mesh has one cell", "")
    checks = [cell for cell in chapter.cells if "check" in cell.metadata.get("tags", [])]
    assert checks
    assert all(cell.outputs[0].text.startswith("Right. ") for cell in checks)
    (slider,) = [o.data[MIME_TYPE] for o in outputs if MIME_TYPE in o.get("data", {})]
    assert "your file" in json.dumps(slider)
    assert "simulated" not in json.dumps(slider)
