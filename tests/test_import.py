"""The package loads each name at its first use, and is otherwise like any other."""

import ast
import pickle
import subprocess
import sys

import pytest

import optclass as oc


def loaded_by(program):
    command = [sys.executable, "-c", f"{program}\nimport sys; print(*sys.modules)"]
    return set(subprocess.run(command, check=True, capture_output=True, text=True).stdout.split())


@pytest.mark.parametrize(
    "program", ["import optclass", "import optclass as oc; oc.datasets.load_bank_marketing"]
)
def test_the_slow_libraries_wait_until_they_are_needed(program):
    assert not {"matplotlib", "scipy", "sklearn"} & loaded_by(program)


def test_all_names_are_listed_before_their_first_use():
    loaded_by("import optclass as oc; assert {'compare', 'plots'} <= set(dir(oc))")


@pytest.mark.parametrize("package", [oc, oc.datasets], ids=lambda package: package.__name__)
def test_a_star_gives_the_names_that_the_stub_gives_a_type_checker(package):
    names = {}
    exec(f"from {package.__name__} import *", names)
    with open(f"{package.__file__}i", encoding="utf-8") as stub:
        _, _, listed = stub.read().partition("__all__ = ")
    assert set(names) - {"__builtins__"} == set(ast.literal_eval(listed))


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="compere"):
        _ = oc.compere


def test_a_new_process_can_load_a_pickled_result():
    stored = pickle.dumps(oc.improvement_curve([1, 0], [2, 1]))
    loaded_by(f"import pickle; assert pickle.loads({stored!r})(0.5) == 1")


def test_a_worker_finds_a_name_that_its_parent_never_used():
    program = """
import optclass as oc
table = oc.simulate(lambda rng: {"top": oc.improvement_curve([1, 0], [2, 1])(0.5)}, 2, n_jobs=2)
assert list(table["top"]) == [1, 1]
"""
    assert "optclass.ranking.curve" not in loaded_by(program)
