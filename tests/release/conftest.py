"""New environments, far from the checkout. `make test-release` builds what these tests look at."""

import os
import subprocess
import venv

import pytest


@pytest.fixture(scope="session")
def new_environment(tmp_path_factory):
    """Installs the arguments into an empty environment, and gives a function that runs there."""

    def make(*to_install, cwd=None):
        folder = tmp_path_factory.mktemp("environment")
        venv.create(folder, with_pip=True)
        variables = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "VIRTUAL_ENV")}

        def run(*arguments, cwd):
            done = subprocess.run(
                [folder / "bin" / arguments[0], *arguments[1:]],
                cwd=cwd,
                env=variables,
                capture_output=True,
                text=True,
            )
            assert done.returncode == 0, done.stderr[-3000:]
            return done.stdout

        run("pip", "install", "-q", "--no-compile", *to_install, cwd=cwd)
        return run

    return make
