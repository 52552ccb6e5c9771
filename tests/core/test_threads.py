"""The limit on threads holds while anyone needs it, and is gone afterwards."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event

import joblib
import pytest
import sklearn  # noqa: F401  (loads its OpenMP and SciPy's BLAS, for LIBRARIES to find)
from threadpoolctl import ThreadpoolController

import optclass as oc
from optclass.core.threads import one_thread

LIBRARIES = ThreadpoolController()
PATIENCE = 30  # seconds, after which a wait has failed


def limits():
    return {library["num_threads"] for library in LIBRARIES.info()}


@pytest.fixture
def three_threads():
    """As if the process had started with three, whatever the environment says."""
    raised = LIBRARIES.limit(limits=3)
    with LIBRARIES.limit():  # on leaving a block, threadpoolctl lets other threads set limits
        pass
    assert limits() == {3}
    yield
    with raised:
        pass


def look(rng):
    time.sleep(rng.random() / 500)  # so that the workers come and go in any order
    return {"most": max(limits())}


@pytest.mark.parametrize("inside_a_limit_of_the_users", [False, True])
def test_simulate_under_the_threading_backend(three_threads, inside_a_limit_of_the_users):
    with ExitStack() as stack:
        stack.enter_context(joblib.parallel_config("threading"))
        if inside_a_limit_of_the_users:
            stack.enter_context(LIBRARIES.limit(limits=3))
        for seed in range(5):
            assert (oc.simulate(look, 20, rng=seed, n_jobs=4)["most"] == 1).all()
            assert limits() == {3}


def test_the_first_to_come_may_leave_first(three_threads):
    def raise_own_limits():
        LIBRARIES.select(user_api="openmp").limit(limits=3)

    first, second = one_thread(), one_thread()
    with ThreadPoolExecutor(1, initializer=raise_own_limits) as other:
        first.__enter__()
        other.submit(second.__enter__).result()
        first.__exit__(None, None, None)
        while_second_works = other.submit(limits).result()
        other.submit(second.__exit__, None, None, None).result()
        assert while_second_works == {1}
        assert other.submit(limits).result() == limits() == {3}


def test_nested_use_and_an_error(three_threads):
    def trial(rng):
        inner = oc.simulate(look, 2, rng=rng)["most"].max()
        raise ZeroDivisionError(inner, limits())

    with pytest.raises(ZeroDivisionError) as error:
        oc.simulate(trial, 2)
    assert error.value.args == (1, {1})
    assert limits() == {3}


def test_a_worker_that_outlives_a_failed_simulation_restores_the_limit(three_threads):
    roles, working, may_finish = iter(["works", "fails"]), Event(), Event()

    def trial(rng):
        if next(roles) == "fails":
            assert working.wait(PATIENCE)
            raise ZeroDivisionError
        working.set()
        may_finish.wait(PATIENCE)
        return {}

    with joblib.parallel_config("threading"), pytest.raises(ZeroDivisionError):
        oc.simulate(trial, 2, n_jobs=2)
    may_finish.set()
    deadline = time.monotonic() + PATIENCE
    while limits() != {3} and time.monotonic() < deadline:
        time.sleep(0.01)
    assert limits() == {3}


def run_with_two_threads(program):
    environment = os.environ | {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)


def test_ranks_from_many_threads_of_a_new_process():
    program = """
from concurrent.futures import ThreadPoolExecutor
from threadpoolctl import threadpool_info
import sklearn
import optclass as oc

before = threadpool_info()
region = oc.confidence_set(range(200), [0, 1] * 100, oc.Logistic(), rng=0)
with ThreadPoolExecutor(4) as pool:
    assert len(set(pool.map(region.rank, [[0, 0]] * 200))) == 1
assert threadpool_info() == before
"""
    run_with_two_threads(program)


def test_libraries_that_the_work_is_the_first_to_import_are_limited_too():
    program = """
import sys
from threadpoolctl import threadpool_info
import optclass as oc

def trial(rng):
    from optclass import MeshClassifier, report
    return {library["filepath"]: library["num_threads"] for library in threadpool_info()}

simulate = oc.simulate
assert not {"scipy.linalg", "sklearn"} & set(sys.modules)
limits = simulate(trial, 2)
assert (limits == 1).all(axis=None), limits.T
assert {one["num_threads"] for one in threadpool_info() if one["user_api"] == "openmp"} == {2}
"""
    run_with_two_threads(program)
