"""The package, installed as a user would, and used outside the checkout."""

import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_readme_and_the_template_run(new_environment, tmp_path, source):
    (wheel,) = (ROOT / "_build" / "course" / "student").glob("*.whl")
    package = wheel if source == "wheel" else f"git+{ROOT.as_uri()}"
    tools = ["nbclient", "ipykernel"]
    run = new_environment(package, *tools, same_needs=[wheel, *tools])

    (example,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL
    )
    printed = run("python", "-c", f"{example}\nprint(oc.__file__)", cwd=tmp_path).splitlines()
    assert printed[:-1] == re.findall(r"print\(.*\)  # (.*)", example)
    assert ROOT not in Path(printed[-1]).parents
    assert Path(printed[-1]).with_name("py.typed").exists()
    assert Path(printed[-1]).with_name("__init__.pyi").exists()

    template = shutil.copy(next((ROOT / "_build" / "html" / "notebooks").glob("13-*")), tmp_path)
    run("jupyter", "execute", template, cwd=tmp_path)
