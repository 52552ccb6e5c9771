"""No package of the library uses a module or a name of another that begins with an underscore.

The order of the packages is a contract in pyproject.toml.
"""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LIBRARY = ROOT / "lib" / "optclass"


def names_used(source):
    """The full name of all that a module imports, and of the attributes that it reads of those."""
    nodes = list(ast.walk(ast.parse(source)))
    imported = {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                imported[alias.asname or alias.name] = prefix + alias.name
                yield prefix + alias.name
    for node in nodes:
        if isinstance(node, ast.Attribute) and (owner := imported.get(ast.unparse(node.value))):
            yield f"{owner}.{node.attr}"


def trespasses(source, package):
    return [
        name
        for name in names_used(source)
        if name.startswith("optclass.")
        and name.split(".")[1] != package
        and any(part.startswith("_") and not part.endswith("__") for part in name.split("."))
    ]


def test_no_package_uses_anothers_private_name():
    packages = {path: path.relative_to(LIBRARY).parts[0] for path in LIBRARY.glob("*/**/*.py")}
    packages |= dict.fromkeys((ROOT / "chapters" / "checks").glob("*.py"), "teaching")
    assert packages
    assert not [
        f"{path.relative_to(ROOT)} uses {name}"
        for path, package in packages.items()
        for name in trespasses(path.read_text(encoding="utf-8"), package)
    ]


@pytest.mark.parametrize(
    "source",
    [
        "from optclass.ranking._delong import variance",
        "from optclass.ranking import _delong",
        "from optclass.ranking.curve import _LIMIT as LIMIT",
        "def later():\n    import optclass.ranking._delong",
        "from optclass.ranking import curve\ncurve._LIMIT",
    ],
)
def test_each_way_to_a_private_name_is_noticed(source):
    assert trespasses(source, "reporting")
    assert not trespasses(source, "ranking")
